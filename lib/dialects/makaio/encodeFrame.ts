import { fieldsOf, formOf, type JsonObject, type RunEventOf, type RunState } from '../../kit.js';
import { type Body, type BusWriter, idsFrom, keyOf, type MakaioOptions, readIds, type Source } from './encodeBus.js';
import type { Identity, Payload, Subject } from './schema.js';
import { writePrompt } from './values.js';

type StepType = Payload<'agent.step.started'>['stepType'];

/** What surrounds the content of one turn: its ids, its opening events, and the steps around its blocks. */
export class Frame {
  readonly ids: Identity;
  private readonly run: RunState;
  private readonly bus: BusWriter;
  private readonly options: MakaioOptions;
  private prompt: RunEventOf<'input'> | undefined;
  private prompted: boolean;
  private sent: boolean;
  private opened = false;
  private nextIndex = 0;
  private readonly openSteps: Record<StepType, number[]> = { text: [], reasoning: [], tool_use: [] };

  constructor(run: RunState, bus: BusWriter, options: MakaioOptions) {
    const { agent, session, continues } = run.start;
    const own = readIds(fieldsOf(run.start, 'ids'));
    const ids =
      own ?? idsFrom({ ...options, agentId: agent ?? options.agentId, sessionId: session ?? options.sessionId });
    const taken = bus.take(run.start, ids.agentId);
    this.run = run;
    this.bus = bus;
    this.options = options;
    // A continuation needs a message of its own: the one that it trails has been closed.
    this.ids = {
      ...ids,
      messageId: (continues === undefined ? own?.messageId : undefined) ?? taken?.messageId ?? run.id,
    };
    this.prompt = bus.queue.get(keyOf(this.ids))?.input ?? taken?.input;
    this.prompted = bus.queue.delete(keyOf(this.ids));
    this.sent = this.prompted || taken?.sent === true;
  }

  /** The ids that an event had on the bus, or else the turn's. */
  idsOf(source: Source | undefined): Identity {
    const own = readIds(formOf(source).ids);
    if (!own) return this.ids;
    return own.messageId === undefined ? own : { ...own, messageId: this.ids.messageId };
  }

  send<Name extends Subject>(subject: Name, body: Body<Name>, source?: Source, response?: JsonObject): void {
    this.open();
    this.bus.send(subject, this.idsOf(source), body, source, response);
  }

  /** A turn answers one user message. */
  input(event: RunEventOf<'input'>): void {
    if (this.opened || (!event.extra && (this.prompted || event.role === 'system'))) return;
    // What the run took from the queue is sent first, and `turn.started` then holds this.
    if (!event.extra && this.prompt) this.enqueue();
    this.prompt = event;
    this.prompted ||= !event.extra;
    if (!event.extra) this.enqueue();
  }

  /** Writes `acknowledged` or `turn.started` where the source had it. */
  announce(event: RunEventOf<'echo'>, subject: 'agent.user_message.acknowledged' | 'agent.turn.started'): void {
    if (this.opened && subject === 'agent.turn.started') return;
    if (subject === 'agent.user_message.acknowledged') this.bus.send(subject, this.idsOf(event), {}, event);
    else this.startTurn(event);
  }

  open(): void {
    if (this.opened) return;
    if (!this.run.start.extra || this.run.start.continues !== undefined) {
      const { model = null, cwd = null } = this.options;
      const at = { at: this.run.start.at };
      this.enqueue();
      this.bus.send('agent.started', this.ids, { model: this.run.step?.model ?? model, cwd }, at);
      this.bus.send('agent.user_message.acknowledged', this.ids, {}, at);
    }
    this.startTurn({ at: this.run.start.at });
  }

  /** Opens a step, and returns its index. */
  startStep(body: Omit<Body<'agent.step.started'>, 'blockIndex'>, source?: Source): number {
    const { blockIndex: given } = formOf(source);
    const blockIndex = typeof given === 'number' ? given : this.nextIndex++;
    this.openSteps[body.stepType].push(blockIndex);
    this.send('agent.step.started', { ...body, blockIndex }, source);
    return blockIndex;
  }

  finishStep(
    stepType: StepType,
    index: unknown,
    content: Body<'agent.step.finished'>['content'],
    source?: Source,
  ): void {
    const open = this.openSteps[stepType];
    if (open.length === 0)
      this.startStep({ stepType }, { extra: { dialect: 'makaio', form: { blockIndex: Number(index) } } });
    const [blockIndex = -1] = open.splice(typeof index === 'number' ? open.lastIndexOf(index) : -1, 1);
    this.send('agent.step.finished', { stepType, blockIndex, content }, source);
  }

  private enqueue(): void {
    if (!this.sent) this.bus.enqueue(this.ids, this.prompt);
    this.sent = true;
  }

  private startTurn(source: Source): void {
    this.opened = true;
    this.bus.send('agent.turn.started', this.idsOf(source), { content: writePrompt(this.prompt) }, source);
  }
}
