import * as z from 'zod/mini';
import type { $ZodType } from 'zod/v4/core';
import { compile } from './compile.js';

/** Compiling a schema costs about as much as this many checks save, so short streams never pay for it. */
const checksBeforeCompiling = 500;

/** Checks values against a schema, which it compiles once that is worth it. */
export class Validator<Value> {
  private schema: $ZodType;
  private checks = 0;

  constructor(schema: $ZodType<Value>) {
    this.schema = schema;
  }

  accepts(value: unknown): value is Value {
    if (++this.checks === checksBeforeCompiling) this.schema = compile(this.schema);
    return z.validate(this.schema, value);
  }
}
