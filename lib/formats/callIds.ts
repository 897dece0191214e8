import { type Call, Recent } from '../kit.js';

const remembered = 10_000;

/** The ids that a client has met. It takes one that it meets again, in any run, for the same thing. */
export class TakenIds {
  /** For each, how often it was wanted. */
  private readonly taken = new Recent<string, number>(remembered);

  /** The id that is wanted, with a suffix if it has been taken. */
  claim(wanted: string): string {
    let uses = this.taken.get(wanted) ?? 1;
    let id = wanted;
    while (this.taken.has(id)) id = `${wanted}_${++uses}`;
    this.taken.set(id, 1).set(wanted, uses);
    return id;
  }
}

/** The ids that calls have on the wire. */
export class CallIds {
  private readonly given = new WeakMap<Call, string>();
  private readonly taken = new TakenIds();

  of(call: Call): string {
    return this.given.get(call) ?? call.id;
  }

  claim(call: Call, wanted = call.id): string {
    return this.keep(call, this.taken.claim(wanted));
  }

  /** Gives a call an id that its client knows it by already. */
  keep(call: Call, id: string): string {
    this.given.set(call, id);
    return id;
  }
}
