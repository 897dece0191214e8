import type { ToolResult } from '../../lib/dialects/inbrowser/schema.js';
import type { MutationEvent } from '../../lib/layers/mutations/schema.js';
import { asLogged } from '../../lib/layers/mutations/values.js';
import { messageOf } from '../../lib/messageOf.js';
import { isResult, resultOf, type Tool, type ToolContext } from './tool.js';

export interface MutatingOptions<Args, Before> {
  /** Takes each event. A promise is awaited, so the tool runs only once its plan has been stored. */
  log(event: MutationEvent): unknown;
  readonly sessionId: string;
  /** The default is `'host'`. */
  readonly agent?: string;
  target(args: Args, context: ToolContext): MutationEvent['target'];
  /** Reads what is about to be changed. */
  snapshot?(args: Args, context: ToolContext): Before | Promise<Before>;
  /** The call that would undo this one, if there is one. It is not asked for when the result is a failure. */
  reverseOp?(args: Args, result: ToolResult, context: ToolContext, before: Before): MutationEvent['reverseOp'] | null;
  readonly irreversibleReason?: string;
  /** Added to the `metadata` of every event. */
  readonly metadata?: Readonly<Record<string, unknown>>;
  readonly now?: () => number;
}

type Details = Pick<
  MutationEvent,
  'phase' | 'args' | 'before' | 'after' | 'reversible' | 'irreversibleReason' | 'reverseOp' | 'metadata'
>;

/**
 * The same tool, with an audit trail: `plan` before it runs, then `commit` when it returns (even with `ok: false`), or
 * `rollback` when it throws. A rollback only records the failure; nothing is undone.
 */
export function wrapMutating<Args, Before = undefined>(
  tool: Tool<Args>,
  options: MutatingOptions<NoInfer<Args>, Before>,
): Tool<Args> {
  const { sessionId, agent = 'host', irreversibleReason, now = Date.now } = options;

  async function execute(args: Args, context: ToolContext): Promise<ToolResult> {
    const target = options.target(args, context);
    const log = async (details: Details) => {
      const time = now();
      const stamp = { id: nextId(time), ts: new Date(time).toISOString(), agent, sessionId, tool: tool.name, target };
      const metadata = (options.metadata || details.metadata) && { ...options.metadata, ...details.metadata };
      await options.log(asLogged({ ...stamp, ...details, metadata }));
      return stamp.id;
    };
    // Copied now, since the tool may change either in place. Without `snapshot`, `Before` is `undefined`.
    const intent = asLogged({ args, before: (await options.snapshot?.(args, context)) as Before });
    const planEventId = await log({ phase: 'plan', ...intent, reversible: !!options.reverseOp, irreversibleReason });

    let output: unknown;
    try {
      context.signal.throwIfAborted();
      output = await tool.execute(args, context);
    } catch (error) {
      await log({
        phase: 'rollback',
        reversible: false,
        metadata: { reason: 'failure', originalEventId: planEventId },
      });
      throw error;
    }

    try {
      const result = resultOf(output);
      const { ok, summary } = result;
      const reversal = reversalOf(() => ok && options.reverseOp?.(intent.args, result, context, intent.before));
      const after = isResult(output) ? output.data : output;
      await log({ phase: 'commit', ...intent, after, ...reversal, metadata: { planEventId, ok, summary } });
      return result;
    } catch (error) {
      // Whoever reads this must not take it that nothing happened, and try again.
      throw new Error(`it ran, but its commit was not logged: ${messageOf(error)}`, { cause: error });
    }
  }

  /** The change has been made, so it is logged even when its reverse cannot be worked out. */
  function reversalOf(find: () => MutationEvent['reverseOp'] | null | false) {
    try {
      const reverseOp = find();
      return reverseOp ? { reversible: true, reverseOp } : { reversible: false, irreversibleReason };
    } catch (error) {
      return { reversible: false, irreversibleReason: `"reverseOp" threw: ${messageOf(error)}` };
    }
  }

  // A spread alone would miss what a class keeps on its prototype, and a tool would lose its need for approval.
  const { name, description, parameters, parallelSafe, needsApproval: rule } = tool;
  const needsApproval = typeof rule === 'function' ? rule.bind(tool) : rule;
  return { ...tool, name, description, parameters, parallelSafe, needsApproval, execute };
}

/** Shared by every wrapped tool, so that ids from one millisecond still sort in the order of writing. */
let sequence = 0;

function nextId(time: number): string {
  const digits = (value: number, width: number) => Math.floor(value).toString(36).padStart(width, '0').slice(-width);
  return `${digits(time, 9)}-${digits(sequence++, 4)}-${digits(Math.random() * 36 ** 4, 4)}`;
}
