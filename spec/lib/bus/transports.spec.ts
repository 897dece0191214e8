import { busContract } from './contract.js';
import { sharedMemory, simulatedNetwork } from './support.js';

busContract('the in-process transport', sharedMemory);
busContract('a transport that is asynchronous and carries JSON', simulatedNetwork);
