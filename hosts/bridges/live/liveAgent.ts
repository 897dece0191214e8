import { Observable } from 'rxjs';
import type { Agent } from '../../../lib/agent.js';
import type { DecodeOptions } from '../../../lib/codec/decode/decoding.js';
import type { Dialect } from '../../../lib/codec/dialect.js';
import { resolveLimits } from '../../../lib/limits.js';
import { BusyError } from './busyError.js';
import { DecodedRun } from './decodedRun.js';
import type { Drive, LiveRun, RunSetting } from './liveRun.js';
import { deferred } from './outlet.js';
import { readPrompt } from './prompts.js';

export interface LiveOptions extends DecodeOptions {
  /** How long an aborted run waits for its source's last events, in milliseconds. The default is 250. */
  readonly abortGraceMs?: number;
}

/** A framework's agent, as {@link liveAgent} drives it. */
interface LiveSource {
  readonly dialect: Dialect;
  /** For a dialect whose events do not name their session. */
  session?(): string | undefined;
  /**
   * Prompts the source, gives its events to `run.push`, and stops it when `run.signal` aborts. A rejection is a failed
   * run. It is not called again before it has settled, so it can take its time over an abort.
   */
  readonly drive: Drive<DecodedRun>;
}

/**
 * Makes an `Agent` of a source that speaks a dialect. Each subscription is exactly one run, whose `run.end` comes last.
 * The Observable errors only with a `BusyError`, or after the `run.end` of a stream that could not be read or held.
 */
export function liveAgent(source: LiveSource, options: LiveOptions = {}): Agent {
  const { dialect, drive } = source;
  const create = (setting: RunSetting) => new DecodedRun(setting, { ...options, dialect, session: source.session?.() });
  return oneAtATime(create, drive, { ...options, idPrefix: options.idPrefix ?? dialect.id });
}

/** Refuses a run during another. One that follows an abort waits until the source has stopped. */
export function oneAtATime<Run extends LiveRun>(
  create: (setting: RunSetting) => Run,
  drive: Drive<Run>,
  { idPrefix = 'run', abortGraceMs = 250, limits: givenLimits }: LiveOptions,
): Agent {
  const limits = resolveLimits(givenLimits);
  let runs = 0;
  let latest: { readonly run: Run; readonly idle: Promise<void> } | undefined;
  return {
    run: (given, options = {}) =>
      new Observable((subscriber) => {
        if (latest?.run.isActive) throw new BusyError();
        const prompt = readPrompt(given);
        const run = create({ name: `${idPrefix}-${++runs}`, prompt, options, subscriber, limits, abortGraceMs });
        const previous = latest?.idle;
        const { done: idle, resolve } = deferred();
        latest = { run, idle };
        run.attach();
        const perform = () => run.perform(drive);
        void (previous ? previous.then(perform) : perform()).then(() => {
          if (latest?.run === run && !run.isActive) latest = undefined;
          resolve();
        });
      }),
  };
}
