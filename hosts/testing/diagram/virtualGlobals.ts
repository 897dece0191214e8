/** Runs an action with the global clocks reading `now`, and with random ids that are the same on every run. */
export function withVirtualGlobals<Result>(now: () => number, action: () => Result): Result {
  let uuids = 0;
  let seed = 1;
  const VirtualDate = new Proxy(Date, {
    construct: (target, args, derived) => Reflect.construct(target, args.length > 0 ? args : [now()], derived),
  });
  const restorers = [
    replace(Date, 'now', now),
    replace(globalThis, 'Date', VirtualDate),
    replace(performance, 'now', now),
    replace(crypto, 'randomUUID', () => `00000000-0000-4000-8000-${String(++uuids).padStart(12, '0')}`),
    replace(Math, 'random', () => {
      seed = (seed * 48_271) % 2_147_483_647;
      return seed / 2_147_483_647;
    }),
  ];
  try {
    return action();
  } finally {
    for (const restore of restorers) restore();
  }
}

function replace(owner: object, key: string, value: unknown): () => void {
  const original = Object.getOwnPropertyDescriptor(owner, key);
  Object.defineProperty(owner, key, { value, configurable: true, writable: true });
  return () => (original ? Object.defineProperty(owner, key, original) : Reflect.deleteProperty(owner, key));
}
