import { quote } from '../../diagnostics.js';
import type { Call } from '../../events/state.js';
import type { Json } from '../../json.js';
import type { Details, Notes } from './draft.js';
import type { Key } from './partWriter.js';
import type { RunWriter } from './runWriter.js';

/** A call as its source states it: `id` is the source's own. */
export type WholeCall = Omit<Details<'tool.call'>, 'sourceId'>;

interface Opening extends Notes {
  readonly id?: string;
  readonly name?: string;
  readonly server?: boolean;
}

/** A call that has begun to stream before its id or name is known. It is announced once they are. */
interface Unnamed {
  readonly kind: 'unnamed';
  readonly opening: Opening;
  input: string;
}

/** Writes the tool calls of one run, and gives each one id that is unique in the run. */
export class CallWriter {
  private readonly run: RunWriter;
  private readonly keyed = new Map<Key, Call | Unnamed>();
  private readonly taken = new Set<string>();
  /** For each id of the source, the calls that used it in the latest step to do so. */
  private readonly uses = new Map<string, { step: number; ids: string[]; count: number }>();

  constructor(run: RunWriter) {
    this.run = run;
  }

  /** Starts a call whose arguments will stream. */
  open(key: Key, opening: Opening): void {
    const known = this.keyed.get(key);
    if (known?.kind === 'call' && sourceIdOf(known) === opening.id) {
      this.run.report.repair('stray-event', 'A tool call was started twice; the second start was dropped.');
      return;
    }
    this.run.parts.pause();
    this.run.respond();
    const unnamed: Unnamed = { kind: 'unnamed', opening, input: '' };
    if (opening.id && opening.name) this.announce(key, unnamed, opening);
    else this.hold(key, unnamed);
  }

  append(key: Key, text: string): void {
    if (text === '') return;
    const call = this.keyed.get(key);
    if (call?.kind === 'unnamed') call.input += text;
    else if (call?.streaming) this.run.delta('tool.input.delta', call, text);
    else if (call)
      this.run.report.repair('stray-event', 'Tool arguments came after their call had ended, and were dropped.');
    else {
      this.run.report.repair('missing-start', 'Tool arguments came with no call open; they wait for its name.');
      this.open(key, {});
      this.append(key, text);
    }
  }

  /** The arguments' text so far. */
  streamed(key: Key): string {
    return this.keyed.get(key)?.input ?? '';
  }

  /** States a whole call. With a `key`, it ends the one that was streaming there. */
  request(whole: WholeCall, key?: Key): Call | undefined {
    let call = key === undefined ? undefined : this.keyed.get(key);
    if (call?.kind === 'unnamed' && key !== undefined) call = this.announce(key, call, whole);
    if (call?.kind === 'call' && (call.streaming || sourceIdOf(call) === whole.id)) {
      return this.complete(call, whole);
    }
    this.run.parts.pause();
    this.run.respond();
    const ids = this.claim(whole.id);
    this.run.emit({ type: 'tool.call', ...whole, ...ids });
    const made = this.run.state.calls.get(ids.id);
    if (made && key !== undefined) this.keyed.set(key, made);
    return made;
  }

  /** Ends a streaming call with its final name and arguments. Its id stays as it was announced. */
  complete(call: Call, whole: WholeCall): Call {
    if (!this.run.state.calls.has(call.id)) {
      this.run.report.repair('stray-event', 'A tool call was stated again after its result, and was dropped.');
      return call;
    }
    if (!this.named(whole.id).includes(call.id)) this.use(whole.id).ids.push(call.id);
    this.run.emit({ type: 'tool.call', ...whole, id: call.id, sourceId: call.start.sourceId });
    return call;
  }

  /** Ends a streaming call, whose arguments are then parsed from its fragments. */
  close(key: Key): void {
    const call = this.identify(key);
    if (call?.streaming) this.run.state.tools.requestStreamed(call);
  }

  /** Ends a streaming call whose arguments were broken off. */
  cut(key: Key): void {
    const call = this.identify(key);
    if (call?.streaming) this.run.emit({ type: 'tool.input.cut', id: call.id });
  }

  /** The call at a key. One that is still waiting for its id or name is announced, with these or with what it has. */
  identify(key: Key, identity?: { id: string; name: string }): Call | undefined {
    const call = this.keyed.get(key);
    return call?.kind === 'unnamed' ? this.announce(key, call, identity ?? call.opening) : call;
  }

  /** Announces the first call that is still waiting for a name, if there is one. */
  nameNext(identity: { id: string; name: string }): Call | undefined {
    for (const [key, call] of this.keyed) if (call.kind === 'unnamed') return this.announce(key, call, identity);
    return undefined;
  }

  /** The ids of this step's calls that the source gave this id. */
  named(sourceId: string): readonly string[] {
    const use = this.uses.get(sourceId);
    return use?.step === this.run.state.steps ? use.ids : [];
  }

  /** Whether the run has had a call with this id of the source's. */
  knows(sourceId: string): boolean {
    return this.uses.has(sourceId);
  }

  /** The call with this id of the source's that has no result yet. */
  find(sourceId: string): Call | undefined {
    const { state } = this.run;
    const ids = this.uses.get(sourceId)?.ids;
    if (!ids) return this.taken.has(sourceId) ? undefined : state.tools.findCall(sourceId);
    const id = ids.find((candidate) => state.calls.has(candidate));
    return id === undefined ? undefined : state.calls.get(id);
  }

  /**
   * The call that a tool event is about. One that was never requested is made from what the event knows.
   * Returns `undefined` for a call that already has its result.
   */
  resolve(sourceId: string, name: string | undefined, args: Json = {}): Call | undefined {
    const call = this.find(sourceId);
    // Remembering a call adopted from the previous run keeps a repeat of its result from making a second one.
    if (call && !this.uses.has(sourceId)) this.use(sourceId).ids.push(call.id);
    if (call || this.uses.has(sourceId)) return call;
    this.run.report.repair('unknown-call', `Call ${quote(sourceId)} was never requested; it was made from its event.`);
    return this.request({ id: sourceId, name: name ?? 'unknown', args });
  }

  /** Keys are scoped to one response; calls that never got a name are announced with what is known. */
  forget(): void {
    for (const [key, call] of this.keyed) if (call.kind === 'unnamed') this.announce(key, call, call.opening);
    this.keyed.clear();
  }

  private hold(key: Key, unnamed: Unnamed): void {
    const earlier = this.keyed.get(key);
    if (earlier?.kind === 'unnamed') this.announce(key, earlier, earlier.opening);
    this.run.lifecycle.count('parts', 1);
    this.keyed.set(key, unnamed);
  }

  private announce(key: Key, unnamed: Unnamed, { id = '', name }: Opening): Call | undefined {
    if (this.keyed.get(key) === unnamed) this.run.lifecycle.count('parts', -1);
    const ids = this.claim(id);
    this.run.emit({ type: 'tool.input.start', ...unnamed.opening, ...ids, name: name || 'unknown' });
    const call = this.run.state.calls.get(ids.id);
    if (call && unnamed.input !== '') this.run.delta('tool.input.delta', call, unnamed.input);
    if (call) this.keyed.set(key, call);
    return call;
  }

  private claim(sourceId: string): { id: string; sourceId?: string } {
    const use = this.use(sourceId);
    let id = sourceId;
    while (id === '' || this.taken.has(id) || this.run.state.calls.has(id)) id = `${sourceId || 'call'}_${++use.count}`;
    this.taken.add(id);
    use.ids.push(id);
    if (id === sourceId) return { id };
    this.run.report.repair('call-id', `A call id is missing or used before; this call is ${quote(id)}.`);
    return sourceId === '' ? { id } : { id, sourceId };
  }

  private use(sourceId: string) {
    const step = this.run.state.steps;
    const earlier = this.uses.get(sourceId);
    const use = earlier?.step === step ? earlier : { step, ids: [], count: earlier?.count ?? (sourceId ? 1 : 0) };
    this.uses.set(sourceId, use);
    return use;
  }
}

function sourceIdOf(call: Call): string {
  return call.start.sourceId ?? call.id;
}
