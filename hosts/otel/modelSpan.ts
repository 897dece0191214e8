import { type Span, SpanStatusCode } from '@opentelemetry/api';
import type { RunEvent, StopReason, Usage } from '../../lib/events/schema.js';
import { addUsage } from '../../lib/events/usage.js';
import { finishReasons, type MessagePart, spanName, usageAttributes } from './attributes.js';

/** The span of one model call. Usage can come after the response, so the span is held until its step ends. */
export class ModelSpan {
  private readonly span: Span;
  /** The response, when content is captured. */
  private readonly parts: Map<string, MessagePart> | undefined;
  private usage: Usage | undefined;
  private stop: StopReason | undefined;
  private respondedAt: number | undefined;

  constructor(span: Span, captureContent: boolean) {
    this.span = span;
    this.parts = captureContent ? new Map() : undefined;
  }

  push(event: RunEvent): void {
    const { span, parts } = this;
    if ('model' in event && event.model) {
      span.updateName(spanName('chat', event.model)).setAttribute('gen_ai.request.model', event.model);
    }
    if ('provider' in event && event.provider) span.setAttribute('gen_ai.provider.name', event.provider);
    switch (event.type) {
      case 'text.delta':
      case 'reasoning.delta': {
        const type = event.type === 'text.delta' ? 'text' : 'reasoning';
        const known = parts?.get(type + event.id);
        if (known?.type === type) known.content += event.text;
        else parts?.set(type + event.id, { type, content: event.text });
        break;
      }
      case 'tool.call':
        parts?.set(`call${event.id}`, { type: 'tool_call', id: event.id, name: event.name, arguments: event.args });
        break;
      case 'usage':
        this.usage = addUsage(this.usage, event.usage);
        break;
      case 'response.end':
        this.stop = event.stop;
        this.respondedAt = performance.now();
        if (event.stop !== 'error' && event.stop !== 'truncated') break;
        span.setAttribute('error.type', event.error?.code ?? event.stop);
        span.setStatus({ code: SpanStatusCode.ERROR, message: parts && event.error?.message });
    }
  }

  end(): void {
    const reason = this.stop && finishReasons[this.stop];
    const message = this.parts && { role: 'assistant', parts: [...this.parts.values()], finish_reason: reason ?? '' };
    this.span.setAttributes({
      ...usageAttributes(this.usage),
      'gen_ai.response.finish_reasons': reason && [reason],
      'gen_ai.output.messages': message && JSON.stringify([message]),
    });
    this.span.end(this.respondedAt);
  }
}
