import {
  aborted,
  completed,
  type Decoding,
  type Ending,
  type Lane,
  type RunWriter,
  sameJson,
  unlessUnknown,
} from '../../kit.js';
import { type Closing, endingOf, notesOnClosing, reportOf } from './decodeClosing.js';
import { Inbox } from './decodeInbox.js';
import { TextReader } from './decodeText.js';
import { ToolReader } from './decodeTools.js';
import { notesOn } from './notes.js';
import type { Identity, MakaioEvent, MessageContent, Payload } from './schema.js';
import { identityOf, readPrompt, readUsage } from './values.js';

type Opening = Extract<MakaioEvent, { subject: 'agent.user_message.acknowledged' | 'agent.turn.started' }>;

/** One user message being answered. */
interface Turn {
  readonly run: RunWriter;
  readonly text: TextReader;
  readonly tools: ToolReader;
  messageId: string | undefined;
  /** The prompt as it was sent, until `turn.started` has repeated it. */
  prompt: MessageContent | undefined;
  ending?: Ending;
}

/** Follows one agent on the bus: its queue of user messages, and the turn that it is running. */
export class AgentReader {
  readonly lane: Lane;
  private readonly stream: Decoding;
  private readonly agentId: string;
  private readonly inbox: Inbox;
  private latest: Turn | undefined;
  private hasRun = false;
  private model: string | undefined;
  private abortRequested = false;

  constructor(agentId: string, stream: Decoding) {
    this.agentId = agentId;
    this.stream = stream;
    this.lane = stream.lane({ agent: agentId });
    this.inbox = new Inbox(stream.limits.open);
  }

  private get running(): Turn | undefined {
    return this.latest?.run.isOpen ? this.latest : undefined;
  }

  /** The turn that an event is part of. */
  turn(payload: Identity): Turn {
    const { messageId } = payload;
    const { running } = this;
    if (running && (messageId === running.messageId || messageId === undefined)) return running;
    const isLate = messageId === undefined ? this.hasRun : this.inbox.isClosed(messageId);
    // What trails a superseded turn stays with the one that took over, which must not be cut short for it.
    if (running && (isLate || running.messageId === undefined)) return running;
    if (isLate) return this.resume(payload);
    this.lane.report.repair('missing-start', 'An event came for a message whose turn never started; it was started.');
    return this.start(payload, undefined);
  }

  /** The turn, for an event in which the model speaks. */
  speaking(payload: Identity): Turn {
    const turn = this.turn(payload);
    this.speak(turn.run, turn.tools);
    return turn;
  }

  private speak(run: RunWriter, tools: ToolReader): void {
    tools.settle(true);
    if (!run.state.responding) run.startStep({ model: this.model });
  }

  /** The turn, for an event that asks for a tool. Other calls of the same response may still be streaming. */
  calling(payload: Identity): Turn {
    const turn = this.turn(payload);
    return turn.run.state.responding ? turn : this.speaking(payload);
  }

  sent(payload: Payload<'agent.user_message.sent'>): void {
    const { messageId, content, deliveryMode } = payload;
    this.inbox.add(this.stream.copy(payload));
    const { form, ...prompt } = readPrompt(content);
    const notes = notesOn(payload, form, { deliveryMode: deliveryMode === 'enqueue' ? undefined : deliveryMode });
    this.stream.between({ type: 'input', id: this.inputId(messageId), ...prompt, ...notes });
  }

  /** `acknowledged` and `turn.started`: the first of them starts the run. */
  opened({ subject, payload }: Opening): void {
    const { messageId, mergedFrom } = payload;
    const { running } = this;
    const isOurs = running?.messageId === messageId && !running.run.endsAs;
    // Early versions also announce messages that are merged or dropped. One that does run will show it with content.
    const waits = running && !running.run.endsAs && !isOurs && this.inbox.waiting.has(messageId);
    if (waits || (!isOurs && this.inbox.neverRuns(messageId))) {
      return this.lane.report.repair('stray-event', 'A message that is not running was announced; that was dropped.');
    }
    const turn = isOurs ? running : this.start(payload, mergedFrom);
    if (subject === 'agent.turn.started' && !sameJson(payload.content, turn.prompt)) {
      const { form, ...prompt } = readPrompt(payload.content);
      if (prompt.content.length > 0) turn.run.emit({ type: 'input', ...prompt, form });
    }
    turn.run.emit({ type: 'echo', ...notesOn(payload, { subject }, { mergedFrom }) });
  }

  /** One of the three reports of an ending. The first for the running message ends the run. */
  closing(event: Closing): void {
    const report = reportOf(event);
    const { payload } = event;
    const { messageId } = payload;
    const { outcome, message } = report;
    const isFirst = this.inbox.isNews(messageId, outcome);
    if (isFirst && this.runsUnannounced(messageId, outcome)) this.start(payload, undefined);
    this.inbox.close(messageId, isFirst ? outcome : undefined, report.mergedInto);

    const { latest } = this;
    const isLatest = latest !== undefined && (latest.messageId ?? messageId) === messageId;
    const repeats =
      isLatest && message && outcome === 'completed' ? this.readAnswer(latest, message, payload) : undefined;
    if (!(isLatest && isFirst && latest.run.isOpen)) {
      return this.lane.emit({ type: 'echo', ...notesOnClosing(event, isLatest ? latest.ending : undefined, repeats) });
    }
    // After `abort()`, early versions close the turn as completed or failed.
    latest.ending = this.abortRequested ? aborted : endingOf(report);
    latest.tools.settle(false);
    latest.messageId = messageId;
    this.lane.end(latest.ending, notesOnClosing(event, latest.ending, repeats));
  }

  usage(payload: Payload<'agent.usage'>): void {
    const { run } = this.turn(payload);
    // An adapter that streams no text reports the next model call's usage before anything else of it.
    if (!run.state.step || (run.state.step.usage && run.state.step.response)) this.speaking(payload);
    const { agentId, adapterId, adapterName, adapterSessionId, sessionId, clientId, providerConfigId, ...rest } =
      payload;
    const { messageId, turnId, occurredAt, ...figures } = rest;
    const { usage, apart, others } = readUsage(figures);
    const names = { model: unlessUnknown(payload.model), provider: unlessUnknown(payload.provider) };
    run.emit({ type: 'usage', usage, ...names, ...notesOn(payload, { apart }, others) });
  }

  useModel(model: string | null): void {
    this.model = unlessUnknown(model) ?? this.model;
  }

  /** Nothing is running, whether or not its ending was seen. */
  idle(): void {
    this.leave();
    this.latest = undefined;
  }

  /** The closing events of a running turn may follow this, or never come. */
  sessionClosed(reason: string | undefined): void {
    const { running } = this;
    if (!running || running.run.endsAs) this.idle();
    else if (reason === 'aborted') {
      this.abortRequested = true;
      running.run.endsAs = aborted;
    }
  }

  /** Every message that is sent gets an ending, so one that has none shows that the stream was cut. */
  flush(): void {
    this.running?.tools.settle(false);
    for (const sent of [...this.inbox.waiting.values()]) this.start(sent, undefined);
  }

  private leave(): void {
    this.running?.tools.settle(false);
    this.running?.run.leave();
  }

  private start(payload: Identity, mergedFrom: readonly string[] | undefined): Turn {
    this.leave();
    const { messageId, sessionId } = payload;
    const taken = messageId === undefined ? undefined : this.inbox.take(messageId, mergedFrom);
    const run = this.lane.start({
      session: unlessUnknown(sessionId),
      takes: taken?.ids.map((id) => this.inputId(id)),
      fields: { ids: identityOf(payload) },
    });
    return this.track(run, messageId, taken?.content);
  }

  /** Late events open a continuation of the turn that they trail. */
  private resume(payload: Identity): Turn {
    const run = this.lane.resume({ fields: { ids: identityOf(payload) } });
    return this.track(run, payload.messageId);
  }

  private track(run: RunWriter, messageId: string | undefined, prompt?: MessageContent): Turn {
    const tools = new ToolReader(run, this.stream);
    this.latest = { run, messageId, prompt, tools, text: new TextReader(run, () => this.speak(run, tools)) };
    this.hasRun = true;
    this.abortRequested = false;
    return this.latest;
  }

  /** Whether a message that closes without having been announced still counts as a run: it had the agent to itself. */
  private runsUnannounced(messageId: string, outcome: string): boolean {
    const { running } = this;
    if (running && (!running.run.endsAs || running.messageId === messageId)) return false;
    // A message that is rejected after a turn came too late for that turn, whose outcome stands.
    return outcome === 'rejected' ? !this.hasRun : outcome !== 'merged' && outcome !== 'superseded';
  }

  /** A closing event repeats the answer, and may be the only place that has it. */
  private readAnswer(turn: Turn, message: string, payload: Identity): 'last' | 'all' {
    const { last, all } = turn.text.said;
    if (message === last || message === all) return message === last ? 'last' : 'all';
    if (turn.run.isOpen) {
      turn.tools.settle(true);
      const { missing, repeats } = turn.text.compare(message);
      turn.text.conclude(missing, payload);
      return repeats;
    }
    const missing = turn.run.parts.missingFrom(last, message);
    if (missing !== '') {
      this.resume(payload).text.conclude(missing, payload);
      this.lane.end(completed);
    }
    return 'last';
  }

  private inputId(messageId: string): string {
    return `${this.agentId}/${messageId}`;
  }
}
