import { Recorder } from '../../lib/events/recorder.js';
import type { RunEvent } from '../../lib/events/schema.js';
import { Input, type InputOptions } from './input.js';
import { Output } from './output.js';
import { decoderFor, followedBy } from './source.js';
import { Tally } from './tally.js';

export async function record(
  file: string | undefined,
  options: InputOptions & { readonly out?: string },
): Promise<number> {
  const input = new Input(file, options);
  const output = new Output(options.out, input);
  const tally = new Tally();
  const settings = input.settings(tally);
  const lines: string[] = [];
  const recorder = new Recorder((line) => lines.push(line), Date);

  let hasEvents = false;
  const take = (event: RunEvent) => {
    hasEvents = true;
    recorder.push(event);
  };

  async function drain(): Promise<void> {
    // The header waits for an event, so that input which is no stream leaves an earlier recording alone.
    if (hasEvents) await output.write(lines.splice(0).join(''));
  }

  const from = await input.read((source) => followedBy(decoderFor(source, settings, take), recorder), drain);
  await output.close();
  console.error(`recorded ${from.id}: ${tally}`);
  return 0;
}
