import { SpanStatusCode } from '@opentelemetry/api';
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base';
import * as conventions from '@opentelemetry/semantic-conventions/incubating';
import { concat, from, NEVER, take, throwError } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { traceRuns } from '../../../hosts/otel/index.js';
import { call, cut, fail, result, say, script, subagent, think, usage, user } from '../../../hosts/testing/index.js';

const run = script(
  user('PRIVATE prompt'),
  think('PRIVATE thought'),
  call('search', { query: 'PRIVATE' }),
  usage(100, 10, { cacheRead: 60, cacheWrite: 5, reasoning: 4 }),
  subagent('scout', say('PRIVATE aside'), usage(7, 1)),
  result('PRIVATE result'),
  say('PRIVATE ', 'answer'),
  usage(200, 20),
).map((event) => (event.type === 'step.start' ? { ...event, model: 'demo', provider: 'acme' } : event));

function traced(source, options?, after = (events) => events) {
  const exporter = new InMemorySpanExporter();
  const started = [];
  const counting = { onStart: (span) => started.push(span), onEnd() {} };
  const tracer = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter), counting] }).getTracer(
    'spec',
  );
  const events = [];
  from(source)
    .pipe(traceRuns({ tracer, ...options }), after)
    .subscribe({ next: (event) => events.push(event), error() {} });
  expect(exporter.getFinishedSpans(), 'spans that ended').toHaveLength(started.length);
  const pathOf = ({ name, parentSpanContext }) => {
    const parent = started.find((span) => span.spanContext().spanId === parentSpanContext?.spanId);
    return parent ? `${pathOf(parent)} > ${name}` : name;
  };
  return { events, spans: started, paths: started.map(pathOf) };
}

describe('traceRuns', () => {
  it('passes events on, and nests a sub-agent under the tool that started it', () => {
    const { events, paths } = traced(run);
    expect(events).toEqual(run);
    expect(paths).toEqual([
      'invoke_agent',
      'invoke_agent > chat demo',
      'invoke_agent > execute_tool search',
      'invoke_agent > execute_tool search > invoke_agent scout',
      'invoke_agent > execute_tool search > invoke_agent scout > chat demo',
      'invoke_agent > chat demo',
    ]);
  });

  it("gives each model call its usage, and each agent the sum of its own calls'", () => {
    const { spans } = traced(run);
    expect(spans.map(({ attributes }) => attributes['gen_ai.usage.input_tokens'])).toEqual([
      300,
      100,
      undefined,
      7,
      7,
      200,
    ]);
    expect(spans[1].attributes).toMatchObject({
      'gen_ai.provider.name': 'acme',
      'gen_ai.request.model': 'demo',
      'gen_ai.response.finish_reasons': ['tool_call'],
      'gen_ai.usage.cache_read.input_tokens': 60,
    });
  });

  it("uses only the conventions' own names under gen_ai", () => {
    const names = traced(run, { captureContent: true }).spans.flatMap(({ attributes }) => Object.keys(attributes));
    const known = Object.values(conventions);
    expect(new Set(names.filter((name) => !known.includes(name)))).toEqual(
      new Set(['agent_rx.outcome', 'agent_rx.tool.status']),
    );
  });

  it('records content only when asked to', () => {
    const events = [...run, ...script(say('Hm'), fail('PRIVATE error'))];
    const recorded = (options?) =>
      JSON.stringify(
        traced(events, options).spans.map(({ attributes, status, events }) => [attributes, status, events]),
      );
    expect(recorded()).not.toContain('PRIVATE');
    for (const what of ['prompt', 'thought', 'aside', 'result', 'answer', 'error']) {
      expect(recorded({ captureContent: true })).toContain(`PRIVATE ${what}`);
    }
  });

  it.each([
    ['fails', script(say('Hm'), fail('Quota', 'rate_limit')), 'rate_limit'],
    ['is cut off', script(say('Hm'), cut()), 'truncated'],
  ])('marks a run that %s', (_, events, type) => {
    expect(traced(events).spans[0]).toMatchObject({
      status: { code: SpanStatusCode.ERROR },
      attributes: { 'error.type': type },
    });
  });

  it('marks a failed tool, and not its run', () => {
    const { spans } = traced(script(call('rm'), result('No', { status: 'failed' })));
    expect(spans.map(({ status }) => status.code)).toEqual([
      SpanStatusCode.UNSET,
      SpanStatusCode.UNSET,
      SpanStatusCode.ERROR,
    ]);
  });

  it('ends every span, wherever the source fails or the subscriber leaves', () => {
    for (let length = 1; length < run.length; length++) {
      const failing = traced(
        concat(
          run.slice(0, length),
          throwError(() => new Error('Gone')),
        ),
      );
      const left = traced(concat(run.slice(0, length), NEVER), {}, take(length));
      expect([failing, left].map(({ spans }) => spans[0].attributes['agent_rx.outcome'])).toEqual(['error', 'aborted']);
    }
  });
});
