import { inProcessTransport } from '../../../lib/index.js';

export const ids = { agentId: 'a', adapterId: 'test', adapterName: 'test', adapterSessionId: 's' };
export const delta = (text, more?) => ({ ...ids, text, ...more });
export const approval = { ...ids, sessionId: 's', toolCallId: 'c1', toolName: 'bash' };

export const nextTask = () => new Promise((resolve) => setImmediate(resolve));

/** Subscribes, and gives the array that the values go into. */
export function record(source) {
  const values = [];
  source.subscribe((value) => values.push(value));
  return values;
}

/** Every "process" shares one in-process transport. */
export function sharedMemory() {
  const transport = inProcessTransport();
  return { connect: () => transport, settle: nextTask };
}

/** Like a broker: everything travels as JSON text, one message in each turn of the event loop, each way. */
export function simulatedNetwork() {
  const broker = inProcessTransport();
  let line = Promise.resolve();
  const later = (action) => {
    line = line.then(nextTask).then(action);
  };
  const carry = (value) => {
    const text = JSON.stringify(value);
    return new Promise((resolve) => later(() => resolve(text && JSON.parse(text))));
  };
  const register = (add) => {
    let remove = () => {};
    later(() => {
      remove = add();
    });
    return () => later(() => remove());
  };
  const flatten = (reply) =>
    reply && 'error' in reply ? { error: String(reply.error?.message ?? reply.error) } : reply;

  const transport = {
    publish: (message) => void carry(message).then(broker.publish),
    listen: (listener) => register(() => broker.listen(listener)),
    respond: (responder) => register(() => broker.respond(responder)),
    async request(message, signal) {
      const reply = await carry(flatten(await broker.request(await carry(message), signal)));
      return reply && 'error' in reply ? { error: new Error(reply.error) } : reply;
    },
  };
  async function settle() {
    for (let last = null; last !== line; await nextTask()) {
      last = line;
      await line;
    }
  }
  return { connect: () => transport, settle };
}
