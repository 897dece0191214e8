import { serveAcp } from 'agent-rx/acp';
import { createReactSession, scriptedModel } from 'agent-rx/hosts';
import * as z from 'zod';

const tools = [{ name: 'rm', description: 'rm', parameters: z.object({}), needsApproval: true, execute: () => 'gone' }];

serveAcp({ agent: () => createReactSession({ model: scriptedModel([{ calls: [{ name: 'rm' }] }, 'Done.']), tools }) });
