import { isInterruption } from '../../events/ending.js';
import type { RunEvent, RunEventOf } from '../../events/schema.js';
import type { RunState } from '../../events/state.js';
import { isEmpty, isJsonObject, sameJson } from '../../json.js';

/** What a dialect may or may not have a place for. Each name is also the code under which its loss is reported. */
export const capabilities = {
  reasoning: 'reasoning text',
  'reasoning-signatures': 'signatures on reasoning',
  'text-signatures': 'signatures on text',
  'call-signatures': 'signatures on tool calls',
  'tool-calls': 'tool calls',
  'cut-calls': 'a call whose arguments were cut off',
  'repaired-arguments': 'a repair of arguments that were not JSON',
  'any-arguments': 'arguments that are not an object',
  'edited-arguments': 'arguments changed before the tool ran',
  'server-calls': 'a mark on calls that the provider ran',
  'tool-results': 'tool results',
  'tool-progress': 'tool progress',
  'tool-images': 'images in tool results',
  'tool-details': 'display details beside a structured result',
  'approval-requests': 'approval requests',
  'approval-decisions': 'approval decisions',
  prompts: 'the prompt',
  'prompt-images': 'images in a prompt',
  'later-inputs': 'a second user message in one run',
  'system-messages': 'system messages',
  'queued-inputs': 'a message that waits for a run',
  'stop-reasons': 'a stop for length, refusal or pause',
  'raw-stop-reasons': "the provider's own stop reason",
  'abandoned-attempts': 'a mark on an attempt that was retried',
  'error-codes': 'error codes',
  usage: 'token usage',
  'failed-usage': 'the usage of a run that did not complete',
  'cache-writes': 'cache writes apart from other input tokens',
  cost: 'cost',
  'model-names': "the model's name",
  'provider-names': "the provider's name",
  'session-ids': 'the session id',
  timestamps: 'timestamps',
  subagents: 'sub-agents',
  'concurrent-runs': 'the runs of several agents at once',
  'run-boundaries': 'the boundary between two runs',
  plans: 'plans and to-do lists',
  sources: 'cited sources',
  files: 'generated files',
  states: 'application state',
  notices: 'notices',
  'custom-events': 'custom events',
} as const;

export type Capability = keyof typeof capabilities;

/** These describe a whole run, so their loss is reported once in each. */
const runWide: ReadonlySet<Capability> = new Set([
  'timestamps',
  'model-names',
  'provider-names',
  'cache-writes',
  'cost',
]);

type Need = Capability | false | undefined;

/** Follows one run, or the gaps between runs, and reports each thing in it that the target cannot express. */
export class LossAudit {
  private readonly dialect: string;
  private readonly can: ReadonlySet<Capability>;
  private readonly lose: (capability: Capability) => void;
  private readonly run: RunState | undefined;
  private readonly reported = new Set<Capability>();
  private prompted = false;
  private spent = false;

  constructor(
    dialect: string,
    can: ReadonlySet<Capability>,
    run: RunState | undefined,
    lose: (capability: Capability) => void,
  ) {
    this.dialect = dialect;
    this.can = can;
    this.run = run;
    this.lose = lose;
  }

  check(event: RunEvent): void {
    // When the first need is not met the whole event is lost, and its details go without saying.
    const [whole, ...details] = this.needs(event);
    // What was read from this very dialect, with notes on how it was written, has a place in it.
    if (event.extra?.dialect === this.dialect) return;
    if (whole && !this.can.has(whole)) return this.lose(whole);
    const model = 'model' in event && event.model !== undefined && 'model-names';
    const provider = 'provider' in event && event.provider !== undefined && 'provider-names';
    for (const need of [...details, model, provider, event.at !== undefined && 'timestamps'] as const) {
      if (!need || this.can.has(need) || this.reported.has(need)) continue;
      if (runWide.has(need)) this.reported.add(need);
      this.lose(need);
    }
  }

  private needs(event: RunEvent): Need[] {
    switch (event.type) {
      case 'run.start':
        // Only the target's kin leave an `extra` here, and they name the session in an event of their own.
        return [false, event.session !== undefined && !event.extra && 'session-ids'];
      case 'run.end':
        return [
          false,
          event.error?.code !== undefined && 'error-codes',
          event.outcome !== 'completed' && this.spent && 'failed-usage',
        ];
      case 'input':
        return [this.inputNeed(event), event.content.some(({ type }) => type === 'image') && 'prompt-images'];
      case 'response.end': {
        const telling = event.stop && event.stop !== 'end' && event.stop !== 'tool-use' && !isInterruption(event.stop);
        return [false, telling && 'stop-reasons', event.rawStop !== undefined && 'raw-stop-reasons'];
      }
      case 'step.end':
        return [false, event.abandoned && 'abandoned-attempts'];
      case 'usage':
        this.spent = true;
        return ['usage', !!event.usage.cacheWrite && 'cache-writes', !!event.usage.costUsd && 'cost'];
      case 'reasoning.start':
        return ['reasoning'];
      case 'signature':
        return [`${event.of}-signatures`];
      case 'tool.input.cut':
        return ['cut-calls', this.run?.calls.get(event.id)?.start.server && 'server-calls'];
      case 'tool.call':
        return [
          'tool-calls',
          event.signature !== undefined && 'call-signatures',
          event.malformed !== undefined && !sameJson(event.args, { _raw: event.malformed }) && 'repaired-arguments',
          !isJsonObject(event.args) && 'any-arguments',
          event.server && 'server-calls',
        ];
      case 'approval.request':
        return ['approval-requests'];
      case 'approval.decision':
        return [!event.implied && 'approval-decisions', event.args !== undefined && 'edited-arguments'];
      case 'tool.start':
        return [false, event.args !== undefined && 'edited-arguments'];
      case 'tool.progress':
        return ['tool-progress'];
      case 'tool.result':
        return [
          'tool-results',
          event.content.some(({ type }) => type === 'image') && 'tool-images',
          event.data !== undefined && hasDetails(event) && 'tool-details',
        ];
      case 'plan':
      case 'source':
      case 'file':
      case 'state':
      case 'notice':
        return [`${event.type}s`];
      case 'custom':
        return ['custom-events'];
      default:
        return [];
    }
  }

  private inputNeed({ role }: RunEventOf<'input'>): Capability {
    if (!this.run) return 'queued-inputs';
    if (role === 'system') return 'system-messages';
    const later = this.prompted || this.run.steps > 0;
    this.prompted = true;
    return later ? 'later-inputs' : 'prompts';
  }
}

/** Many tools return `details: {}`, which says nothing. */
export function hasDetails({ details }: Pick<RunEventOf<'tool.result'>, 'details'>): boolean {
  return details !== undefined && !(isJsonObject(details) && isEmpty(details));
}
