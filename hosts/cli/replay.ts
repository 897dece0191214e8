import type { WritableDialect } from '../../lib/codec/dialect.js';
import { Encoding } from '../../lib/codec/encode/encoding.js';
import { EventWriter } from '../../lib/wire/eventWriter.js';
import { Input, type InputOptions } from './input.js';
import { Output } from './output.js';
import { type Cue, cueing, Pacer } from './playback.js';
import { decoderFor } from './source.js';
import { Tally } from './tally.js';

export interface ReplayOptions extends InputOptions {
  readonly to: WritableDialect;
  readonly speed: number;
}

export async function replay(file: string | undefined, options: ReplayOptions): Promise<number> {
  const { to, speed } = options;
  const input = new Input(file, options);
  const output = new Output(undefined, input);
  const writer = new EventWriter(to.framing);
  const tally = new Tally();
  const settings = input.settings(tally);
  const encoding = new Encoding(to, settings, writer.push);
  const pacer = new Pacer();
  const cues: Cue[] = [];

  async function play(): Promise<void> {
    for (const cue of cues.splice(0)) {
      const due = pacer.wait(cue);
      if (due) await Promise.all([output.drain(writer), due]);
      encoding.push(cue.event);
    }
    await output.drain(writer);
  }

  const from = await input.read(
    (source) =>
      decoderFor(
        source,
        settings,
        cueing(speed, (cue) => cues.push(cue)),
      ),
    play,
  );
  encoding.complete();
  writer.end();
  await output.drain(writer);
  console.error(`${from.id} to ${to.id}: ${tally}`);
  return 0;
}
