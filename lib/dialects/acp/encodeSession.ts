import { bodyOf } from '../../formats/carried.js';
import { compact, fieldsOf, type JsonObject, type Output, type RunEvent, type RunEventOf } from '../../kit.js';
import { type Marks, marked } from './conventions.js';
import type { AcpEvent, Notification, Update } from './schema.js';

/** Writes the messages of one session. */
export class SessionWriter {
  readonly sessionId: string;
  readonly send: (message: AcpEvent) => void;
  /** The `_meta` that a decoder sent ahead of the next update. */
  private ahead: { readonly params?: JsonObject; readonly update?: JsonObject } | undefined;

  constructor(out: Output<AcpEvent>, sessionId: string) {
    this.sessionId = sessionId;
    this.send = out.emit;
  }

  expect(echo: RunEventOf<'echo'>): void {
    this.ahead = { params: fieldsOf(echo, 'params'), update: fieldsOf(echo, 'update') };
  }

  update(update: Update): void {
    const { sessionId, ahead } = this;
    this.ahead = undefined;
    const params = ahead
      ? compact({ sessionId, update: compact({ _meta: ahead.update, ...update }), _meta: ahead.params })
      : { sessionId, update };
    // TypeScript cannot see that a notification with any one update is one of the notifications.
    this.send({ jsonrpc: '2.0', method: 'session/update', params } as Notification);
  }

  carry(event: RunEvent): void {
    this.mark({ event: { type: event.type, ...bodyOf(event) } });
  }

  /** Every client takes a `session_info_update`, and one with no fields changes nothing. */
  mark(marks: Marks): void {
    this.update({ sessionUpdate: 'session_info_update', _meta: marked(marks) });
  }
}
