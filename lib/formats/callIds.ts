import { type Call, Recent } from '../kit.js';

const remembered = 10_000;

/** The ids that calls have on the wire, for a client that takes an id it has met, in any run, for that same call. */
export class CallIds {
  private readonly given = new WeakMap<Call, string>();
  /** For each id that has been written, how often it was wanted. */
  private readonly taken = new Recent<string, number>(remembered);

  of(call: Call): string {
    return this.given.get(call) ?? call.id;
  }

  /** Gives a call the id that it wants, with a suffix if another has had it. */
  claim(call: Call, wanted = call.id): string {
    let uses = this.taken.get(wanted) ?? 1;
    let id = wanted;
    while (this.taken.has(id)) id = `${wanted}_${++uses}`;
    this.taken.set(id, 1).set(wanted, uses);
    return this.keep(call, id);
  }

  /** Gives a call an id that its client knows it by already. */
  keep(call: Call, id: string): string {
    this.given.set(call, id);
    return id;
  }
}
