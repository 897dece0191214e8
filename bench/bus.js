// The bus against what one would write by hand: eventemitter3, with zod's safeParse before each emit.
import { createBus } from 'agent-rx';
import EventEmitter from 'eventemitter3';
import * as z from 'zod';
import { compare, machine, table } from './measure.js';

const [subject, otherSubject] = ['agent.message_delta', 'agent.reasoning_delta'];
const ids = { agentId: z.string(), adapterId: z.string(), adapterName: z.string(), adapterSessionId: z.string() };
const schemas = {
  [subject]: z.object({ ...ids, messageId: z.string().optional(), text: z.string() }),
  [otherSubject]: z.object({ ...ids, messageId: z.string().optional(), content: z.string() }),
};
const count = 200_000;
const agents = Array.from({ length: 10 }, (_, index) => `agent-${index}`);
const payloads = Array.from({ length: count }, (_, index) => ({
  agentId: agents[index % agents.length],
  adapterId: 'adapter',
  adapterName: 'bench',
  adapterSessionId: 'session',
  messageId: 'message',
  text: 'word ',
  content: 'word ',
}));

/** Each contender adds a listener for every entry of `listeners`, and gives its `emit`. */
const contenders = {
  bus(listeners, hear) {
    const bus = createBus();
    for (const { pattern = subject, agentId } of listeners) {
      bus.on(pattern, agentId && { filter: { agentId } }).subscribe(({ payload }) => hear(payload.text));
    }
    return (name, payload) => bus.emit(name, payload);
  },
  eventemitter3(listeners, hear) {
    const emitter = new EventEmitter();
    for (const { pattern = subject, agentId } of listeners) {
      emitter.on(
        pattern === 'agent.*' ? subject : pattern,
        (payload) => (!agentId || payload.agentId === agentId) && hear(payload.text),
      );
    }
    return (name, payload) => schemas[name].safeParse(payload).success && emitter.emit(name, payload);
  },
};

const cases = [
  ['1 subscriber', [{}], 1],
  ['1 wildcard subscriber', [{ pattern: 'agent.*' }], 1],
  ['10 subscribers', agents.map(() => ({})), 10],
  ['10 subscribers, each filtered to one agent', agents.map((agentId) => ({ agentId })), 1],
  ['2 subjects in turn', [{}, { pattern: otherSubject }], 1, otherSubject],
];

const rows = cases.map(([name, listeners, deliveries, second = subject]) => {
  const jobs = Object.entries(contenders).map(([contender, create]) => {
    let characters = 0;
    const emit = create(listeners, (text) => {
      characters += text.length;
    });
    function run() {
      characters = 0;
      for (let index = 0; index < count; index++) emit(index % 2 ? second : subject, payloads[index]);
      if (characters !== count * deliveries * 'word '.length) throw new Error(`${contender} lost events: ${name}.`);
    }
    return [run, 1];
  });
  const [ours, theirs] = compare(jobs);
  return [name, ...[ours, theirs].map((time) => (count / time / 1000).toFixed(1)), `${(theirs / ours).toFixed(2)}×`];
});

console.log(`Millions of checked events a second. ${machine()}.\n`);
console.log(table(['Case', 'createBus', 'eventemitter3 + safeParse', 'Ratio'], rows));
