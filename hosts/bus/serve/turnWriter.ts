import { Encoding } from '../../../lib/codec/encode/encoding.js';
import type { Body } from '../../../lib/dialects/makaio/encodeBus.js';
import { type MakaioOptions, makaio } from '../../../lib/dialects/makaio/index.js';
import type { Identity, MakaioEvent, MessageOutcome } from '../../../lib/dialects/makaio/schema.js';
import { failureMessage, truncated } from '../../../lib/events/ending.js';
import type { RunEvent, Usage } from '../../../lib/events/schema.js';
import { addUsage } from '../../../lib/events/usage.js';
import { messageOf } from '../../../lib/messageOf.js';
import { categorize } from './errorCategory.js';
import type { ServedAgent } from './servedAgent.js';

/** What the closing events say of a turn. */
export type Report = Body<'agent.complete'> & { outcome: MessageOutcome };

/** Puts the content of one run on the bus. The events around it are the queue's, which knows of the other messages. */
export class TurnWriter {
  report: Report = { outcome: 'error', error: failureMessage(truncated) };
  /** That of the latest model call, which had the whole context. */
  usage: Usage | undefined;
  private stepUsage: Usage | undefined;
  private run: string | undefined;
  private readonly served: ServedAgent;
  private readonly ids: Identity;
  private readonly encoding: Encoding<MakaioEvent, MakaioOptions>;

  constructor(served: ServedAgent, ids: Identity, model: string | undefined) {
    const { onDiagnostic, limits } = served.options;
    this.served = served;
    this.ids = ids;
    this.encoding = new Encoding(makaio, { onDiagnostic, limits, model }, (event) => this.forward(event));
  }

  write(given: RunEvent): void {
    const event = this.disown(given);
    if (event?.run === this.run && event?.type === 'step.start') this.stepUsage = undefined;
    if (event?.run === this.run && event?.type === 'usage') {
      this.usage = this.stepUsage = addUsage(this.stepUsage, event.usage);
    }
    if (event) this.encoding.push(event);
  }

  fail(error: unknown): void {
    const message = messageOf(error);
    this.report = { outcome: 'error', error: message, errorCategory: categorize({ message }) };
  }

  /** Gives the run this turn's ids. One that came from another bus would otherwise be written with those it had there. */
  private disown(event: RunEvent): RunEvent | undefined {
    if (event.type === 'run.start' && !event.parent) {
      this.run = event.run;
      return { type: 'run.start', run: event.run, extra: { dialect: makaio.id, fields: { ids: this.ids } } };
    }
    if (event.type === 'echo' || (event.type === 'native' && event.dialect === makaio.id)) return undefined;
    const plain = event.extra?.dialect === makaio.id ? { ...event, extra: undefined } : event;
    if (plain.type !== 'run.end' || !plain.error) return plain;
    return { ...plain, error: { ...plain.error, code: categorize(plain.error) ?? plain.error.code } };
  }

  private forward(event: MakaioEvent): void {
    switch (event.subject) {
      case 'agent.message_delta':
      case 'agent.reasoning_delta':
      case 'agent.message':
      case 'agent.reasoning':
      case 'agent.step.started':
      case 'agent.step.finished':
      case 'agent.tool.use':
      case 'agent.tool.started':
      case 'agent.tool.output':
      case 'agent.tool.completed':
      case 'agent.usage':
        return this.served.bus.emit(event.subject, event.payload);
      case 'agent.complete': {
        const { outcome = 'completed', message, error, errorCategory } = event.payload;
        this.report = { outcome, message, error, errorCategory };
      }
    }
  }
}
