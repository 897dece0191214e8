import { isJsonObject, type JsonObject, Recent } from '../../kit.js';

/** Frames that keep a transport going and say nothing about any agent. */
const housekeeping = new Set<unknown>(['heartbeat', 'subscribe', 'unsubscribe', 'subscribe-sync-complete']);

const unansweredRequests = 10_000;

/** Turns the frames of makaio's transports into `{subject, payload}`. A record already in that form passes as it is. */
export function unwrapEnvelope(): (record: unknown) => unknown {
  const requests = new Recent<unknown, JsonObject>(unansweredRequests);
  return (record) => {
    if (!isJsonObject(record) || record.type === undefined) return record;
    const { type, namespace, subject, payload = null, correlationId } = record;
    if (typeof namespace === 'string' && typeof subject === 'string') {
      const message = { subject: `${namespace}.${subject}`, payload };
      if (type === 'request') requests.set(correlationId, message);
      return message;
    }
    if (housekeeping.has(type)) return undefined;
    if (correlationId === undefined) return record;
    // A response has no subject of its own.
    const request = type === 'response' ? requests.get(correlationId) : undefined;
    requests.delete(correlationId);
    const response = request && (record.error ? failedApproval(request, record) : record.result);
    return response ? { ...request, response } : { subject: `bus.${String(type)}`, payload: record };
  };
}

/** Approval fails closed: with no handler, or one that throws, the call is denied and the turn stops. */
function failedApproval({ subject }: JsonObject, { error }: JsonObject): JsonObject | undefined {
  if (subject !== 'agent.toolApprove') return undefined;
  const message = isJsonObject(error) && typeof error.message === 'string' ? error.message : 'The request failed.';
  return { action: 'deny', message, shouldAbort: true };
}
