import { firstValueFrom, Observable } from 'rxjs';
import { expect, onTestFinished } from 'vitest';
import { serveOnBus } from '../../../hosts/index.js';
import { makaio } from '../../../lib/dialects/index.js';
import { createBus } from '../../../lib/index.js';
import { record } from '../../lib/bus/support.js';
import { violations } from '../../support/run.js';

export const address = { agentId: 'coder', adapterId: 'ui', adapterName: 'ui', adapterSessionId: 's' };

/**
 * An agent whose every run is `await play(tools)`. `runs` has each run's prompt and options, and `ran` the arguments of
 * each tool that ran. The prompt "wait" lasts until `release()` or an abort.
 */
export function agentOf(play = ({ say, prompt }) => say(`re ${prompt}`), members = {}) {
  const agent = { runs: [], ran: [], release: () => {}, run, ...members };

  function run(prompt, options) {
    return new Observable((subscriber) => {
      const id = `r${agent.runs.push({ prompt, ...options })}`;
      const emit = (type, fields?) => subscriber.next({ type, run: id, ...fields });
      const step = async (blocks, tools?) => {
        emit('step.start');
        blocks();
        emit('response.end');
        await tools?.();
        emit('step.end');
      };
      const part = (kind, text) => {
        emit(`${kind}.start`, { id: kind });
        emit(`${kind}.delta`, { id: kind, text });
        emit(`${kind}.end`, { id: kind });
      };
      const say = (text, usage?) =>
        step(() => {
          part('text', text);
          if (usage) emit('usage', { usage });
        });
      async function gate(call, args) {
        emit('approval.request', { id: call, call });
        const answer = await options.approve({ id: call, call, name: 'bash', args, signal: options.signal });
        emit('approval.decision', { id: call, call, verdict: answer.verdict });
        agent.answer = answer;
        if (answer.verdict === 'allow') agent.ran.push(answer.args ?? args);
        const status = answer.verdict === 'allow' ? 'succeeded' : 'denied';
        emit('tool.result', { id: call, status, content: [{ type: 'text', text: answer.reason ?? 'done' }] });
        if (answer.abort) throw new DOMException('Stopped', 'AbortError');
      }
      const use = (...calls) =>
        step(
          () => calls.forEach((args, index) => void emit('tool.call', { id: `c${index}`, name: 'bash', args })),
          () => Promise.all(calls.map((args, index) => gate(`c${index}`, args))),
        );
      const wait = () =>
        new Promise((resolve, reject) => {
          agent.release = resolve;
          options.signal.addEventListener('abort', () => reject(new DOMException('Stopped', 'AbortError')));
          emit('text.delta', { id: 'w', text: 'Waiting' });
        });
      const end = (outcome, error?) => {
        emit('run.end', { outcome, error });
        subscriber.complete();
      };

      emit('run.start');
      Promise.resolve(prompt === 'wait' ? wait() : play({ prompt, say, use, step, part, emit })).then(
        () => end('completed'),
        ({ name, message, code }) => (name === 'AbortError' ? end('aborted') : end('error', { message, code })),
      );
    });
  }
  return agent;
}

/** Serves an agent until the spec ends, and then holds all that was emitted to the dialect's rules. */
export function served(agent = agentOf(), options = {}, bus = createBus()) {
  const events = record(bus.on('agent.*', { filter: { agentId: 'coder' } }));
  const service = serveOnBus(agent, bus, { agentId: 'coder', ...options });
  const next = (subject) => firstValueFrom(bus.on(`agent.${subject}`, { filter: { agentId: 'coder' } }));
  const send = (message, more?) => bus.request('agent.sendMessage', { ...address, message, ...more });
  const payloads = (subject) =>
    events.filter((event) => event.subject === `agent.${subject}`).map(({ payload }) => payload);
  onTestFinished(async () => {
    await service.close();
    expect(violations(makaio, events)).toEqual([]);
  });
  return {
    agent,
    bus,
    service,
    events,
    next,
    send,
    payloads,
    request: (subject, payload?) => bus.request(`agent.${subject}`, { ...address, ...payload }),
    /** Sends a message, and gives its `agent.complete`. */
    async answer(message = 'hi', more?) {
      await Promise.all([next('idle'), send(message, more)]);
      return payloads('complete').at(-1);
    },
    /** Starts the turn of the message "A", which waits. */
    occupy: () => Promise.all([next('message_delta'), send('wait', { messageId: 'A' })]),
  };
}
