import { ConversationPrinter } from './conversationPrinter.js';
import { Input, type InputOptions } from './input.js';
import { Output } from './output.js';
import { decoderFor } from './source.js';
import { Tally } from './tally.js';

export async function show(file: string | undefined, options: InputOptions): Promise<number> {
  const input = new Input(file, options);
  const output = new Output(undefined, input);
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  const wantsColour = FORCE_COLOR ? FORCE_COLOR !== '0' : output.isTerminal && TERM !== 'dumb';
  const printer = new ConversationPrinter(wantsColour && !NO_COLOR);
  const tally = new Tally();
  const settings = input.settings(tally);

  await input.read(
    (source) => decoderFor(source, settings, (event) => printer.push(event)),
    () => output.writeStyled(printer.take()),
  );
  if (!tally.isEmpty) console.error(`${tally}`);
  return 0;
}
