import { type Context, type Span, SpanKind, SpanStatusCode, type Tracer, trace } from '@opentelemetry/api';
import type { RunEvent, RunEventOf, Usage } from '../../lib/events/schema.js';
import { addUsage } from '../../lib/events/usage.js';
import { spanName, textParts, usageAttributes } from './attributes.js';
import { ModelSpan } from './modelSpan.js';

export interface TraceOptions {
  /** The default is the global provider's. */
  readonly tracer?: Tracer;
  /** Whether prompts, replies, tool arguments, results and error text are recorded. The default is not. */
  readonly captureContent?: boolean;
}

interface Call {
  readonly event: RunEventOf<'tool.call'>;
  /** When it could first have run. Many dialects never say that it did. */
  since: number;
  span?: Span;
}

/** The spans of one run: its own, and those of its model calls and tools. */
export class RunSpans {
  private readonly span: Span;
  private readonly context: Context;
  private readonly options: Required<TraceOptions>;
  private readonly calls = new Map<string, Call>();
  private readonly inputs: object[] = [];
  private model: ModelSpan | undefined;
  private usage: Usage | undefined;

  constructor({ agent, session, dialect }: RunEventOf<'run.start'>, parent: Context, options: Required<TraceOptions>) {
    const attributes = {
      'gen_ai.operation.name': 'invoke_agent',
      'gen_ai.provider.name': dialect,
      'gen_ai.agent.name': agent,
      'gen_ai.conversation.id': session,
    };
    this.options = options;
    this.span = options.tracer.startSpan(spanName('invoke_agent', agent), { attributes }, parent);
    this.context = trace.setSpan(parent, this.span);
  }

  /** Where a sub-agent belongs: under the call that started it, if there is one. */
  contextFor(id: string | undefined): Context {
    const span = id === undefined ? undefined : this.toolSpan(id);
    return span ? trace.setSpan(this.context, span) : this.context;
  }

  push(event: RunEvent): void {
    const { tracer, captureContent } = this.options;
    if (event.type === 'step.start') {
      const setup = { kind: SpanKind.CLIENT, attributes: { 'gen_ai.operation.name': 'chat' } };
      this.model = new ModelSpan(tracer.startSpan('chat', setup, this.context), captureContent);
    }
    this.model?.push(event);
    if ('provider' in event && event.provider) this.span.setAttribute('gen_ai.provider.name', event.provider);
    switch (event.type) {
      case 'input':
        if (captureContent) this.inputs.push({ role: event.role, parts: textParts(event.content) });
        break;
      case 'usage':
        this.usage = addUsage(this.usage, event.usage);
        break;
      case 'step.end':
        this.model?.end();
        this.model = undefined;
        break;
      case 'tool.call':
        this.calls.set(event.id, { event, since: performance.now() });
        break;
      case 'approval.decision':
        return this.mayRun(event.call);
      case 'tool.start':
        this.mayRun(event.id);
        return void this.toolSpan(event.id);
      case 'tool.result':
        return this.endTool(event);
      case 'run.end':
        return this.end(event);
    }
  }

  end({ outcome, error }: Pick<RunEventOf<'run.end'>, 'outcome' | 'error'>): void {
    const { span, inputs } = this;
    this.model?.end();
    for (const call of this.calls.values()) call.span?.end();
    span.setAttributes({ ...usageAttributes(this.usage), 'agent_rx.outcome': outcome });
    if (inputs.length > 0) span.setAttribute('gen_ai.input.messages', JSON.stringify(inputs));
    if (outcome === 'error' || outcome === 'truncated') {
      span.setAttribute('error.type', error?.code ?? outcome);
      span.setStatus({ code: SpanStatusCode.ERROR, message: this.options.captureContent ? error?.message : undefined });
    }
    span.end();
  }

  private mayRun(id: string): void {
    const call = this.calls.get(id);
    if (call) call.since = performance.now();
  }

  private toolSpan(id: string): Span | undefined {
    const call = this.calls.get(id);
    if (!call || call.span) return call?.span;
    const { tracer, captureContent } = this.options;
    const { name, args } = call.event;
    const attributes = {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': name,
      'gen_ai.tool.call.id': id,
      'gen_ai.tool.call.arguments': captureContent ? JSON.stringify(args) : undefined,
    };
    call.span = tracer.startSpan(spanName('execute_tool', name), { attributes, startTime: call.since }, this.context);
    return call.span;
  }

  private endTool({ id, status, content, data }: RunEventOf<'tool.result'>): void {
    const span = this.toolSpan(id);
    this.calls.delete(id);
    span?.setAttribute('agent_rx.tool.status', status);
    if (this.options.captureContent) {
      span?.setAttribute('gen_ai.tool.call.result', JSON.stringify(data ?? textParts(content)));
    }
    if (status === 'failed') span?.setAttribute('error.type', 'tool_error').setStatus({ code: SpanStatusCode.ERROR });
    span?.end();
  }
}
