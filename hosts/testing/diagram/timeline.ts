import { isObservable, type Observable, type ObservableNotification, type Subscription } from 'rxjs';

/** Something that an Observable did, and when. */
export interface Marble<Value = unknown> {
  readonly frame: number;
  readonly notification: ObservableNotification<Value>;
}

/** Stands for an Observable that was itself emitted. Its frames count from that moment. */
export class InnerTimeline {
  readonly marbles: readonly Marble[];

  constructor(marbles: readonly Marble[]) {
    this.marbles = marbles;
  }
}

/** Subscribes, and adds to `marbles` whatever the source does. */
export function record(source: Observable<unknown>, now: () => number, marbles: Marble[]): Subscription {
  const add = (notification: Marble['notification']) => marbles.push({ frame: now(), notification });
  const follow = (inner: Observable<unknown>) => {
    const [start, recorded]: [number, Marble[]] = [now(), []];
    record(inner, () => now() - start, recorded);
    return new InnerTimeline(recorded);
  };
  return source.subscribe({
    next: (value) => add({ kind: 'N', value: isObservable(value) ? follow(value) : value }),
    error: (error: unknown) => add({ kind: 'E', error }),
    complete: () => add({ kind: 'C' }),
  });
}

export function valuesOf<Value>(marbles: readonly Marble<Value>[]): Value[] {
  return marbles.flatMap(({ notification }) => (notification.kind === 'N' ? [notification.value] : []));
}

export function byFrame<Item extends { readonly frame: number }>(items: readonly Item[]): Map<number, Item[]> {
  const frames = new Map<number, Item[]>();
  for (const item of items) {
    const group = frames.get(item.frame) ?? [];
    frames.set(item.frame, group);
    group.push(item);
  }
  return frames;
}
