import {
  isObservable,
  map,
  type Observable,
  type ObservableNotification,
  type OperatorFunction,
  type Subscription,
} from 'rxjs';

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
export function record<Value>(source: Observable<Value>, now: () => number, marbles: Marble<Value>[]): Subscription {
  const add = (notification: ObservableNotification<Value>) => marbles.push({ frame: now(), notification });
  return source.subscribe({
    next: (value) => add({ kind: 'N', value }),
    error: (error: unknown) => add({ kind: 'E', error }),
    complete: () => add({ kind: 'C' }),
  });
}

/** Subscribes to each Observable that is emitted, and emits its timeline in its place. */
export function followingInner(now: () => number): OperatorFunction<unknown, unknown> {
  return map((value) => {
    if (!isObservable(value)) return value;
    const start = now();
    const since = () => now() - start;
    const marbles: Marble[] = [];
    record(value.pipe(followingInner(since)), since, marbles);
    return new InnerTimeline(marbles);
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
