import { Checking, type Violation } from '../../lib/codec/checking.js';
import { Input, type InputOptions } from './input.js';
import { Output } from './output.js';
import { decoderFor, isDialect } from './source.js';
import { count, oneLine } from './terminal.js';

/** One early fault can set off a rule on every later line. */
const violationsShown = 100;

export async function check(file: string | undefined, options: InputOptions): Promise<number> {
  const input = new Input(file, options);
  const output = new Output(undefined, input);
  let unwritten = '';
  let violations = 0;

  const note = ({ event, kind, rule }: Violation) => {
    if (++violations > violationsShown) return;
    unwritten += `${oneLine(`${input.name}, line ${input.line}: ${event ?? 'record'} breaks the ${kind}: ${rule}`)}\n`;
  };
  const dialect = await input.read(
    (source) =>
      isDialect(source) ? new Checking(source, { limits: options.limit }, note) : decoderFor(source, {}, () => {}),
    async () => {
      const text = unwritten;
      unwritten = '';
      if (text !== '') await output.write(text);
    },
  );
  if (input.bytes === 0) throw new Error(`${input.name} holds no events.`);
  const shown = violations > violationsShown ? `, the first ${violationsShown} shown` : '';
  const verdict =
    violations === 0 ? `valid ${dialect.id}` : `not valid ${dialect.id}: ${count(violations, 'fault')}${shown}`;
  await output.write(`${oneLine(input.name)} is ${verdict}\n`);
  return violations === 0 ? 0 : 1;
}
