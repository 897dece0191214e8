// A scripted agent behind AG-UI, with a page that uses the real client. Run it, and open the address that it prints.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { getRequestListener } from '@hono/node-server';
import { createReactSession, scriptedModel } from 'agent-rx/hosts';
import { agUiHandler, createThreads } from 'agent-rx/http';
import { buildSync } from 'esbuild';
import * as z from 'zod';

const remove = {
  name: 'remove',
  description: 'Removes a file',
  parameters: z.object({ path: z.string() }),
  needsApproval: true,
  execute: ({ path }) => `Removed ${path}.`,
};

function reply({ messages }) {
  const last = messages.at(-1);
  if (last.role === 'user') return { say: 'I can tidy up.', calls: [{ name: 'remove', args: { path: 'old.log' } }] };
  return JSON.stringify(last).includes('Removed') ? 'The log is gone.' : 'I left it alone.';
}

const threads = createThreads({
  agent: ({ history }) =>
    createReactSession({ model: scriptedModel(reply, { delayMs: 30 }), tools: [remove], history }),
});
// A real server checks its own sign-in here. This one gives each browser a random cookie.
const identify = (request) => /\bvisitor=([\w-]+)/.exec(request.headers.get('cookie'))?.[1];
const chat = agUiHandler(threads, { identify });

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));
const [script] = buildSync({ entryPoints: [beside('page.js')], bundle: true, format: 'esm', write: false }).outputFiles;

function route(request) {
  const { pathname } = new URL(request.url);
  if (pathname === '/chat') return chat(request);
  if (pathname === '/page.js') return new Response(script.text, { headers: { 'content-type': 'text/javascript' } });
  const cookie = `visitor=${identify(request) ?? crypto.randomUUID()}; HttpOnly; SameSite=Strict`;
  return new Response(readFileSync(beside('index.html')), {
    headers: { 'content-type': 'text/html', 'set-cookie': cookie },
  });
}

const server = createServer(getRequestListener(route));
server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}/`));
