import type { MonoTypeOperatorFunction } from 'rxjs';
import { failed } from '../lib/events/ending.js';
import { Follower, rootOf } from '../lib/events/follower.js';
import type { OpenRun } from '../lib/events/openRun.js';
import type { RunEvent } from '../lib/events/schema.js';
import { addSpending, type Spending } from '../lib/events/spending.js';
import { checkAmounts } from './support/checkAmounts.js';
import { timed } from './support/timed.js';

interface Budget {
  /** Input and output tokens together. */
  readonly tokens?: number;
  readonly costUsd?: number;
}

const unpricedNotice = 'The source reports tokens without a cost, and the cost budget cannot count them.';

/**
 * When a run and its sub-agents have spent more than the budget, ends the open runs as `error` with the code `budget`,
 * unsubscribes from the source and completes. Usage is known only when the source reports it, so a run can go over by
 * one model call. If a cost budget meets tokens that have no cost, a `notice` says so, once.
 *
 * @example
 * events.pipe(endOverBudget({ tokens: 100 }));
 * // in:  -run.start-usage:60-usage:60-tool.start-…
 * // out: -run.start-usage:60-(usage:60 step.end run.end:error |)
 */
export function endOverBudget(budget: Budget): MonoTypeOperatorFunction<RunEvent> {
  const { tokens = Infinity, costUsd = Infinity } = budget;
  if ((budget.tokens ?? budget.costUsd) === undefined)
    throw new RangeError('endOverBudget: give "tokens" or "costUsd".');
  checkAmounts('endOverBudget', { tokens, costUsd });
  const exceededBy = (spent: Spending) => {
    if (spent.input + spent.output > tokens) return `${tokens} tokens`;
    // Adding decimals leaves dust: three reports of 0.1 are not over 0.3.
    return (spent.costUsd ?? 0) - costUsd > 1e-12 ? `$${costUsd}` : undefined;
  };

  return timed({}, (emit, clock) => {
    const follower = new Follower(() => emit);
    const totals = new WeakMap<OpenRun, Spending>();
    let warned = costUsd === Infinity;
    return {
      push(event) {
        follower.push(event);
        if (event.type !== 'usage') return;
        const run = follower.runs.get(event.run);
        if (!run) return;
        const root = rootOf(run);
        const spent = addSpending(totals.get(root), event.usage);
        totals.set(root, spent);
        if (!warned && spent.unpriced > 0) {
          warned = true;
          emit({ type: 'notice', run: root.id, level: 'warn', text: unpricedNotice });
        }
        const exceeded = exceededBy(spent);
        if (!exceeded) return;
        follower.close(failed(`The run went over its budget of ${exceeded}.`, 'budget'));
        clock.finish();
      },
      complete() {
        follower.complete();
        clock.finish();
      },
      fail: (error) => follower.fail(error),
    };
  });
}
