// One contender in a process of its own, so that no other's code or garbage slows it. It takes a sample on request.
import { sample } from '../measure.js';
import { contenders } from './contenders.js';
import { fetchOf, streams } from './streams.js';

const [kind, name, stream, chunking, count] = process.argv.slice(2);
const { frames, expected } = streams[stream](Number(count));
const job = await contenders[kind][name](fetchOf(frames, chunking), stream);

const answer = (await job())();
if (answer !== expected) throw new Error(`${name} is wrong on ${stream}: ${String(answer).slice(0, 200)}`);
process.on('message', async (leastMs) => process.send(await sample(job, leastMs)));
process.send(await sample(job, 500));
