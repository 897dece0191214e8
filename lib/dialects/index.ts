import { arcturn } from './arcturn/index.js';
import { inbrowserModel, inbrowserSession, inbrowserStrategy } from './inbrowser/index.js';
import { makaio } from './makaio/index.js';
import { pi, piFive, piJson } from './pi/index.js';

export { arcturn, inbrowserModel, inbrowserSession, inbrowserStrategy, makaio, pi, piFive, piJson };

/** Every built-in dialect, by id. */
export const dialects = {
  'inbrowser-model': inbrowserModel,
  'inbrowser-strategy': inbrowserStrategy,
  'inbrowser-session': inbrowserSession,
  pi,
  'pi-five': piFive,
  'pi-json': piJson,
  arcturn,
  makaio,
} as const;

export type DialectId = keyof typeof dialects;
