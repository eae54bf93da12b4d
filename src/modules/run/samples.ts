import { VERSION } from '../../kernel/version.ts';
import type { Module } from '../read/module.ts';
import type { RunContext } from './runtime.ts';

const SAMPLES = 8;

/** Inputs for each operation, generated from its schema. */
export type Samples = [op: string, inputs: unknown[]][];

/** They change only with the interface, and the libraries that make them take longer to load than all else in a verdict. */
export async function samplesOf({ interface: face }: Module, { memo }: RunContext): Promise<Samples> {
  // As text, since the memo would sort their keys.
  const key = { samplesOf: JSON.stringify(face.operations), version: VERSION };
  const known = memo?.get<string>(key);
  if (known) return JSON.parse(known);
  const [{ inputsFor }, { Schemas }] = await Promise.all([import('./generate.ts'), import('./validate.ts')]);
  const schemas = new Schemas(face);
  const samples: Samples = Object.keys(face.operations).map((op) => [op, inputsFor(schemas, op, SAMPLES, op)]);
  memo?.set(key, JSON.stringify(samples));
  return samples;
}
