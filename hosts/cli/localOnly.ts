import type { Handler } from '../http/index.js';

const local = /^https?:\/\/(([\w-]+\.)*localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/;

/**
 * Opens a handler to pages on this machine, at any port, and to no others. The host is checked as well as the origin,
 * since a site can point its own name at 127.0.0.1.
 */
export function localOnly(handler: Handler): Handler {
  return async (request) => {
    const origin = request.headers.get('origin');
    if (!local.test(new URL(request.url).origin) || (origin !== null && !local.test(origin))) {
      return new Response('Only pages on this machine may use this server.', { status: 403 });
    }
    const response = request.method === 'OPTIONS' ? new Response(null, { status: 204 }) : await handler(request);
    if (origin === null) return response;
    const { headers } = response;
    headers.set('access-control-allow-origin', origin);
    headers.set('access-control-allow-credentials', 'true');
    headers.set('access-control-allow-methods', 'GET, POST, DELETE');
    headers.set('access-control-allow-headers', request.headers.get('access-control-request-headers') ?? '');
    headers.set('vary', 'origin');
    return response;
  };
}
