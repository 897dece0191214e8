// An agent of each framework over one world. pi is the real package. The others are not installed, so these follow
// their published event orders, and use nothing of this library's to do it.
import { fauxAssistantMessage, fauxText, fauxThinking, fauxToolCall } from '@earendil-works/pi-ai';
import { realPiAgent } from '../../../support/realPi.js';
import { chunksOf } from './world.js';

export function piAgent(world, options?) {
  async function reply({ messages }, { signal }) {
    const prompt = messages.findLastIndex(({ role }) => role === 'user');
    const step = messages.slice(prompt).filter(({ role }) => role === 'assistant').length;
    const { thinking, text, calls = [], error, stalls } = world.repliesTo(messages[prompt].content[0].text)[step];
    if (stalls) await world.block(signal);
    const content = [
      ...(thinking ? [fauxThinking(thinking)] : []),
      ...(text ? [fauxText(text)] : []),
      ...calls.map(({ id, name, args }) => fauxToolCall(name, args, { id })),
    ];
    const stopReason = error ? 'error' : calls.length > 0 ? 'toolUse' : 'stop';
    return fauxAssistantMessage(content, { stopReason, errorMessage: error });
  }
  const tools = ['ls', 'rm', 'crash', 'sleep'].map((name) => [
    name,
    async (_id, args, signal) => ({ content: [fauxText(await world.execute(name, args, signal))] }),
  ]);
  return realPiAgent(reply, tools, options);
}

export class ArcturnAgent {
  listeners = new Set<(event) => void>();
  isRunning = false;
  requester;
  permissions = { setRequester: (requester) => Object.assign(this, { requester }) };
  #controller;
  #world;

  constructor(world) {
    this.#world = world;
  }

  subscribe(listener) {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  abort() {
    this.#controller?.abort();
  }

  async prompt(input) {
    if (this.isRunning) throw new Error('already running');
    this.isRunning = true;
    this.#controller = new AbortController();
    const content = typeof input === 'string' ? [{ type: 'text', text: input }] : input;
    this.#emit({ type: 'runStart', sessionId: 's1', prompt: { role: 'user', content, timestamp: 1 } });
    const ending = await this.#loop(content[0].text, this.#controller.signal);
    this.isRunning = false;
    this.#emit({ type: 'runEnd', ...ending });
  }

  async #loop(prompt, signal) {
    const usage = { inputTokens: 9, outputTokens: 4, cacheReadTokens: 0, cacheWriteTokens: 0 };
    for (const [turnIndex, reply] of this.#world.repliesTo(prompt).entries()) {
      if (signal.aborted) return { reason: 'aborted' };
      this.#emit({ type: 'turnStart', turnIndex });
      const { stopReason } = await this.#respond(reply, usage, signal);
      for (const call of reply.calls ?? []) await this.#runTool(call, signal);
      this.#emit({ type: 'turnEnd', turnIndex, usage });
      if (stopReason === 'error') return { reason: 'error', errorMessage: reply.error };
    }
    return { reason: signal.aborted ? 'aborted' : 'completed' };
  }

  async #respond({ thinking, text, calls = [], error, stalls }, usage, signal) {
    const stream = (event) => this.#emit({ type: 'messageStream', event });
    const content = [];
    stream({ type: 'start', model: 'demo-1' });
    for (const [type, whole] of Object.entries({ thinking, text })) {
      if (!whole) continue;
      const blockIndex = content.push({ type, [type]: whole }) - 1;
      stream({ type: `${type}Start`, blockIndex });
      for (const delta of chunksOf(whole)) await stream({ type: `${type}Delta`, blockIndex, delta });
      if (!error) stream({ type: 'blockEnd', blockIndex });
    }
    for (const { id, name, args } of calls) {
      const blockIndex = content.push({ type: 'toolCall', id, name, arguments: args }) - 1;
      stream({ type: 'toolCallStart', blockIndex, id, name });
      stream({ type: 'toolCallEnd', blockIndex, id, name, arguments: args });
      stream({ type: 'blockEnd', blockIndex });
    }
    if (stalls) await this.#world.block(signal);
    const stopReason = error ? 'error' : stalls ? 'aborted' : calls.length > 0 ? 'toolCalls' : 'endTurn';
    const message = { role: 'assistant', content, model: 'demo-1', usage, stopReason, timestamp: 2 };
    if (error) Object.assign(message, { errorMessage: error });
    stream(error ? { type: 'error', error: { kind: 'unknown', message: error }, message } : { type: 'end', message });
    this.#emit({ type: 'messageEnd', message });
    return message;
  }

  async #runTool({ id: toolCallId, name: toolName, args }, signal) {
    this.#emit({ type: 'toolStart', toolCallId, toolName, input: args });
    const request = { id: 'perm_1', toolName, toolCallId, subject: args.path, description: `Run ${toolName}` };
    let decision = { requestId: request.id, behavior: toolName === 'rm' ? 'deny' : 'allow' };
    if (toolName === 'rm' && this.requester) {
      this.#emit({ type: 'permissionRequest', request });
      decision = await this.requester(request);
    }
    this.#emit({ type: 'permissionDecision', decision });
    const denied = decision.behavior === 'deny';
    const { ok, text } = denied
      ? { ok: false, text: decision.message ?? 'Permission denied' }
      : await this.#world.attempt(toolName, args, signal);
    const result = { role: 'toolResult', toolCallId, toolName, content: [{ type: 'text', text }], isError: !ok };
    const details = denied && { details: { permissionDenied: true } };
    this.#emit({ type: 'toolEnd', toolCallId, result: { ...result, ...details, timestamp: 3 } });
  }

  #emit(event) {
    for (const listener of [...this.listeners]) listener(event);
  }
}

export function inbrowserSession(world) {
  const turnId = 't-1';
  const metrics = { tokensIn: 9, tokensOut: 4, tokensCached: 0, tokensReasoning: 0, costUsd: 0, costEstimated: true };
  const session = {
    id: 's1',
    /** How many submissions are being read. */
    open: 0,
    async *submit(prompt, signal) {
      session.open++;
      try {
        yield { kind: 'turn_started', turnId };
        for (const { thinking, text, calls = [], error, stalls } of world.repliesTo(prompt)) {
          if (signal.aborted) return yield { kind: 'error', turnId, message: 'aborted' };
          for (const chunk of chunksOf(thinking)) yield { kind: 'thinking', turnId, chunk };
          for (const chunk of chunksOf(text)) yield { kind: 'text', turnId, chunk };
          if (error) return yield { kind: 'error', turnId, message: error };
          if (stalls) {
            // Its model clients go silent on an abort, and the session takes that for a success.
            await world.block(signal);
            break;
          }
          for (const { id, name, args } of calls) yield { kind: 'tool_started', turnId, callId: id, name, args };
          for (const { id, name, args } of calls) {
            const { ok, text: summary } = await world.attempt(name, args, signal);
            yield { kind: 'tool_finished', turnId, callId: id, result: { ok, summary } };
          }
          yield { kind: 'turn_completed', turnId, metrics, details: { requestedModel: 'demo-1' } };
        }
        yield { kind: 'completed' };
      } finally {
        session.open--;
      }
    },
  };
  return session;
}

/** Answers on a bus as makaio's SDK adapters do. */
export function makaioAgent(world, bus, agentId) {
  const identity = { agentId, adapterId: 'a1', adapterName: 'demo', adapterSessionId: 's1', sessionId: 's1' };
  let controller: AbortController;

  async function runTool({ id: toolCallId, name: toolName, args }, ids, signal) {
    const call = { ...ids, toolCallId, toolName };
    const answer = toolName === 'rm' ? await bus.request('agent.toolApprove', { ...call, args }) : { action: 'allow' };
    if (answer.shouldAbort) controller.abort();
    if (answer.action === 'allow') bus.emit('agent.tool.started', call);
    const { ok, text } =
      answer.action === 'allow'
        ? await world.attempt(toolName, answer.updatedInput ?? args, signal)
        : { ok: false, text: answer.message };
    bus.emit('agent.tool.completed', { ...call, args, result: text, success: ok });
  }

  async function answer(prompt, ids, signal) {
    for (const { thinking, text, calls = [], error, stalls } of world.repliesTo(prompt)) {
      if (stalls) await world.block(signal);
      if (signal.aborted) return { outcome: 'cancelled' };
      for (const content of chunksOf(thinking)) await bus.emit('agent.reasoning_delta', { ...ids, content });
      for (const chunk of chunksOf(text)) await bus.emit('agent.message_delta', { ...ids, text: chunk });
      if (error) return { outcome: 'error', error };
      for (const { id, name, args } of calls)
        bus.emit('agent.tool.use', { ...ids, toolCallId: id, toolName: name, args });
      bus.emit('agent.message', { ...ids, content: text ?? '' });
      for (const call of calls) await runTool(call, ids, signal);
    }
    return { outcome: 'completed' };
  }

  async function turn(prompt, messageId) {
    const ids = { ...identity, messageId };
    const content = { role: 'user', blocks: [{ type: 'text', content: prompt }], message: prompt };
    controller = new AbortController();
    bus.emit('agent.user_message.sent', { ...ids, content, deliveryMode: 'enqueue' });
    bus.emit('agent.started', { ...ids, model: 'demo-1', cwd: null });
    bus.emit('agent.user_message.acknowledged', ids);
    bus.emit('agent.turn.started', { ...ids, content });
    const ending = { ...ids, ...(await answer(prompt, ids, controller.signal)) };
    for (const subject of ['turn.completed', 'user_message.completed', 'complete'])
      bus.emit(`agent.${subject}`, ending);
    bus.emit('agent.idle', identity);
  }

  const own = { filter: { agentId } };
  const send = ({ payload: { message, messageId } }) => {
    void turn(message, messageId);
    return { messageId };
  };
  const interrupt = () => {
    controller.abort();
    return { success: true };
  };
  bus.handle('agent.sendMessage', send, own);
  bus.handle('agent.interrupt', interrupt, own);
}
