import { lastValueFrom, toArray } from 'rxjs';
import { deferred } from '../../../../hosts/bridges/live/outlet.js';
import { whenAborted } from '../../../../lib/layers/flow.js';

export const all = (events) => lastValueFrom(events.pipe(toArray()));
export const types = (events) => events.map((event) => event.type ?? event.kind);

export const never = () => new Promise(() => {});
export const allow = () => ({ verdict: 'allow' });
export const deny = () => ({ verdict: 'deny', reason: 'Not that one.' });

const call = (name, id = `call-${name}`) => ({ id, name, args: { path: 'notes.txt' } });

/** What the model replies to each prompt, a step at a time. Of the tools, only `rm` needs approval. */
const scripts = {
  chat: [{ thinking: 'A greeting, so greet back.', text: 'Hello there! How can I help you today? 👋' }],
  list: [{ text: 'Looking. ', calls: [call('ls')] }, { text: 'Found it.' }],
  break: [{ calls: [call('crash')] }, { text: 'That failed.' }],
  remove: [{ calls: [call('rm')] }, { text: 'Finished.' }],
  both: [
    { text: 'Two. ', calls: [call('rm'), call('ls'), { ...call('rm', 'second'), args: { path: 'old.txt' } }] },
    { text: 'Done.' },
  ],
  twice: [
    { thinking: 'One first.', text: 'First. ', calls: [call('rm')] },
    { text: 'Next. ', calls: [call('rm', 'again')] },
    { text: 'Done.' },
  ],
  fail: [{ text: 'I was about to', error: 'quota exceeded' }],
  stall: [{ text: 'Working. ', calls: [call('ls')] }, { stalls: true }],
  wait: [{ calls: [call('sleep')] }, { text: 'Never said.' }],
};

/** The model and the tools behind a source, and a record of what reached them. */
export function createWorld() {
  const blocked = deferred();
  const world = {
    ran: [],
    aborts: 0,
    /** Resolves once the model or a tool is waiting for an abort. */
    blocked: blocked.done,
    repliesTo: (prompt) => scripts[prompt],
    async block(signal) {
      blocked.resolve();
      await lastValueFrom(whenAborted(signal));
      world.aborts++;
    },
    async execute(name, args, signal) {
      world.ran.push([name, args]);
      if (name === 'crash') throw new Error('no such file');
      if (name !== 'sleep') return `${name} ${args.path}: ok`;
      await world.block(signal);
      throw new Error('interrupted');
    },
    /** The same, as `{ok, text}`. */
    attempt: (name, args, signal) =>
      world.execute(name, args, signal).then(
        (text) => ({ ok: true, text }),
        ({ message }) => ({ ok: false, text: message }),
      ),
  };
  return world;
}

export const chunksOf = (text = '') => text.match(/.{1,8}/gsu) ?? [];
