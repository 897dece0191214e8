import type { AgentEvent as RealPiEvent } from '@earendil-works/pi-agent-core';
import { EMPTY, type Observable } from 'rxjs';
import { describe, expectTypeOf, it } from 'vitest';
import * as z from 'zod';
import type { AgentEventType, ArcturnEvent, StreamEvent } from '../lib/dialects/arcturn/index.js';
import type { ModelEvent, SessionEvent, StrategyEvent } from '../lib/dialects/inbrowser/index.js';
import { arcturn, dialects, inbrowserSession, makaio, pi, piFive } from '../lib/dialects/index.js';
import type { EventSubject, MakaioEvent, RequestSubject, Response } from '../lib/dialects/makaio/index.js';
import type { AnyPiEvent, PiEvent, PiFiveEvent } from '../lib/dialects/pi/index.js';
import { defineDialect, type RunEvent } from '../lib/index.js';
import { ignore, type RunTable } from '../lib/kit.js';
import { decode, encode, translate } from '../operators/index.js';

type Count<Union, Counted extends unknown[] = [], Member = Union> = [Union] extends [never]
  ? Counted['length']
  : Count<Exclude<Union, LastOf<Member>>, [...Counted, 0]>;
type LastOf<Union> = (Union extends unknown ? (take: () => Union) => void : never) extends (take: infer All) => void
  ? All extends () => infer Last
    ? Last
    : never
  : never;

describe('operators', () => {
  it('give the events of their target', () => {
    expectTypeOf(EMPTY.pipe(translate(pi, arcturn))).toEqualTypeOf<Observable<ArcturnEvent>>();
    expectTypeOf(EMPTY.pipe(translate(arcturn, pi))).toEqualTypeOf<Observable<PiEvent>>();
    expectTypeOf(EMPTY.pipe(translate(arcturn, piFive))).toEqualTypeOf<Observable<PiFiveEvent>>();
    expectTypeOf(EMPTY.pipe(decode(pi))).toEqualTypeOf<Observable<RunEvent>>();
    expectTypeOf(EMPTY.pipe(encode(inbrowserSession))).toEqualTypeOf<Observable<SessionEvent>>();
    expectTypeOf(EMPTY.pipe(encode(dialects.makaio))).toEqualTypeOf<Observable<MakaioEvent>>();
  });

  it("take their target's own options, and no other's", () => {
    translate(pi, makaio, { agentId: 'planner', onInvalid: 'skip' });
    // @ts-expect-error arcturn has no agent id to set.
    translate(pi, arcturn, { agentId: 'planner' });
  });
});

describe('unions', () => {
  it('have every published variant', () => {
    expectTypeOf<Count<ModelEvent['kind']>>().toEqualTypeOf<5>();
    expectTypeOf<Count<StrategyEvent['kind']>>().toEqualTypeOf<7>();
    expectTypeOf<Count<SessionEvent['kind']>>().toEqualTypeOf<11>();
    expectTypeOf<Count<PiFiveEvent['type']>>().toEqualTypeOf<5>();
    expectTypeOf<Count<AgentEventType>>().toEqualTypeOf<25>();
    expectTypeOf<Count<StreamEvent['type']>>().toEqualTypeOf<12>();
    expectTypeOf<Count<EventSubject>>().toEqualTypeOf<23>();
    expectTypeOf<Count<RequestSubject>>().toEqualTypeOf<7>();
  });

  it('narrow in a switch', () => {
    const textOf = (event: ModelEvent): string => {
      switch (event.kind) {
        case 'text':
        case 'thinking':
          return event.text;
        case 'tool_call':
          return event.name;
        case 'error':
          return event.message;
        case 'usage':
          return '';
        default:
          return event satisfies never;
      }
    };
    expectTypeOf(textOf).returns.toBeString();
    expectTypeOf<Extract<ArcturnEvent, { type: 'subagentEvent' }>['event']>().toEqualTypeOf<ArcturnEvent>();
    expectTypeOf<Extract<Response<'agent.toolApprove'>, { action: 'deny' }>['message']>().toBeString();
  });

  it('cover the events of the real pi', () => {
    expectTypeOf<RealPiEvent['type']>().toExtend<AnyPiEvent['type']>();
    type Inner<Event> = Event extends { assistantMessageEvent: { type: infer Type } } ? Type : never;
    expectTypeOf<Inner<RealPiEvent>>().toEqualTypeOf<Inner<AnyPiEvent>>();
  });
});

describe('tables', () => {
  const schema = z.discriminatedUnion('type', [
    z.object({ type: z.literal('token'), text: z.string() }),
    z.object({ type: z.literal('done') }),
  ]);

  it('need a decoder row for every event', () => {
    const whole = defineDialect({
      id: 'acme',
      description: '',
      schema,
      decoder: (lane) => ({ on: { token: (event) => lane.run.parts.say('text', event.text), done: ignore } }),
    });
    // @ts-expect-error It has no encoder.
    encode(whole);
    // @ts-expect-error `done` has no row.
    defineDialect({ id: 'acme', description: '', schema, decoder: () => ({ on: { token: ignore } }) });
  });

  it('need an encoder row for every run event', () => {
    expectTypeOf<keyof RunTable>().toEqualTypeOf<RunEvent['type']>();
    expectTypeOf<Omit<RunTable, 'usage'>>().not.toExtend<RunTable>();
  });
});
