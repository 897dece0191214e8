// Passes a run of the real pi Agent from framework to framework, and shows what each one makes of it.
import { readFileSync } from 'node:fs';
import { readEvents } from 'agent-rx';
import { arcturn, inbrowserSession, makaio, pi, piJson } from 'agent-rx/dialects';
import { decode, summarize, translate } from 'agent-rx/operators';
import { from, lastValueFrom, toArray } from 'rxjs';

const collect = (source) => lastValueFrom(source.pipe(toArray()));
const nameOf = (event) =>
  event.event?.type ?? event.assistantMessageEvent?.type ?? event.type ?? event.kind ?? event.subject;

/** The names of the events, with each repeat counted, wrapped to fit a terminal. */
function outline(events) {
  const names = events.map(nameOf).join(' ');
  const counted = names.replace(/(?<=^| )(\S+)(?: \1(?= |$))+/g, (run, name) => `${name}×${run.split(' ').length}`);
  return counted.replace(/(.{1,88})(?: |$)/g, '  $1\n').trimEnd();
}

async function show(title, dialect, events, lost) {
  const { text, reasoning, tools, outcome, usage } = await lastValueFrom(
    from(events).pipe(decode(dialect), summarize()),
  );
  console.log(`${title}: ${events.length} events\n${outline(events)}\n`);
  console.log(`  reasoning  ${reasoning}\n  text       ${text}`);
  for (const { name, args } of tools) console.log(`  tool       ${name} ${JSON.stringify(args)}`);
  console.log(`  outcome    ${outcome}, ${usage.input} tokens in and ${usage.output} out`);
  console.log(lost.size > 0 ? `  left out   ${[...lost].join(', ')}\n` : '');
}

let source = piJson;
let events = await collect(readEvents(readFileSync(new URL('pi-run.jsonl', import.meta.url))));
await show('pi, as recorded', source, events, new Set());

for (const target of [arcturn, makaio, inbrowserSession, pi]) {
  const lost = new Set();
  const onDiagnostic = ({ kind, code }) => kind === 'loss' && lost.add(code);
  events = await collect(from(events).pipe(translate(source, target, { onDiagnostic })));
  await show(`${source.id} → ${target.id}`, target, events, lost);
  source = target;
}
