import { InvalidArgumentError } from 'commander';
import { type Dialect, isWritable, type WritableDialect } from '../../lib/codec/dialect.js';
import { dialects } from '../../lib/dialects/index.js';
import { Output } from './output.js';

const all: readonly Dialect[] = Object.values(dialects);
const idsOf = (some: readonly Dialect[]) => some.map(({ id }) => id).join(', ');

export function sourceDialect(id: string): Dialect {
  const dialect = all.find((candidate) => candidate.id === id);
  if (!dialect) throw new InvalidArgumentError(`No dialect has that id. Use one of ${idsOf(all)}.`);
  return dialect;
}

export function targetDialect(id: string): WritableDialect {
  const dialect = all.find((candidate) => candidate.id === id);
  if (dialect && isWritable(dialect)) return dialect;
  const problem = dialect ? 'That dialect can only be read.' : 'No dialect has that id.';
  throw new InvalidArgumentError(`${problem} Use one of ${idsOf(all.filter(isWritable))}.`);
}

export async function listDialects(): Promise<number> {
  const width = Math.max(...all.map(({ id }) => id.length));
  const row = (dialect: Dialect) =>
    `${dialect.id.padEnd(width)}  ${isWritable(dialect) ? 'read, write' : 'read       '}  ${dialect.description}\n`;
  await new Output().write(all.map(row).join(''));
  return 0;
}
