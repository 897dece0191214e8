// Holds imports to one direction, hosts → operators → lib, and each dialect to its own folder and the public kit.
// What several dialects share is in lib/formats, which stands on the kit alone.
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';

const layers = ['lib', 'operators', 'hosts'];
const dialectOf = (file) => /^lib\/dialects\/([^/]+)\//.exec(file)?.[1];
const isFormat = (file) => file.startsWith('lib/formats/');

function faultOf(file, specifier) {
  const dialect = dialectOf(file);
  if (!specifier.startsWith('.')) {
    return !file.startsWith('hosts/') && specifier.startsWith('node:') ? 'only hosts may use Node' : undefined;
  }
  const target = posix.join(posix.dirname(file), specifier);
  const [from, to] = [file, target].map((path) => layers.indexOf(path.split('/')[0]));
  if (to < 0 || to > from) return 'imports point from hosts to operators to lib';
  if (target === 'lib/kit.js' || isFormat(target)) return undefined;
  if (isFormat(file)) return 'a format uses only lib/formats and the kit';
  if (dialect && dialectOf(target) !== dialect) return 'a dialect uses only its folder, lib/formats and the kit';
  return undefined;
}

const faults = layers
  .flatMap((layer) => readdirSync(layer, { recursive: true }).map((path) => `${layer}/${path.replaceAll('\\', '/')}`))
  .filter((file) => file.endsWith('.ts'))
  .flatMap((file) =>
    [...readFileSync(file, 'utf8').matchAll(/(?:\bfrom|\bimport\(?)\s*'([^']+)'/g)].flatMap(([, specifier]) => {
      const fault = faultOf(file, specifier);
      return fault ? `${file} imports ${specifier}: ${fault}` : [];
    }),
  );

console.log(faults.length > 0 ? faults.join('\n') : 'Imports point one way.');
process.exitCode = faults.length > 0 ? 1 : 0;
