// What a program may pass to runPipeline and checkPipeline. One set of options serves both, as it does --dry-run.

import * as z from 'zod/mini';
import { count, text } from '../kernel/policy/values.ts';
import { checkArguments, folder, optionsOf, signal } from '../util/arguments.ts';
import { AssayError } from '../util/errors.ts';
import { HOST_FORM, HOST_PATTERN } from './limits.ts';
import type { RunOptions } from './run/state.ts';

export type LibraryOptions = RunOptions & { cwd?: string };

const isFunction = (value: unknown) => typeof value === 'function';
const isRecord = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const callback = <Key extends keyof RunOptions>() => z.custom<RunOptions[Key]>(isFunction, 'must be a function');

const options = optionsOf({
  cwd: folder,
  file: text,
  threshold: z.literal([0, 1, 2, 3, 4]),
  verifyEffects: z.boolean(),
  registry: z.enum(['strict', 'off']),
  proofread: z.boolean(),
  env: z.array(text),
  folder: z.nullable(folder),
  environment: z.custom<RunOptions['environment']>(
    (value) => isRecord(value) && Object.values(value).every((one) => /^(string|undefined)$/.test(typeof one)),
    'must be an object of strings',
  ),
  allowHosts: z.array(z.string().check(z.regex(HOST_PATTERN, `must be ${HOST_FORM}`))),
  inputs: z.custom<RunOptions['inputs']>(
    (one) => isRecord(one) || typeof one === 'string',
    'must be an object, or its JSON text',
  ),
  set: z.record(z.string(), z.string()),
  cache: z.boolean(),
  resume: z.boolean(),
  timeoutSeconds: z.custom<number>((value) => typeof value === 'number' && value > 0, 'must be a number above 0'),
  memoryMb: count,
  diskMb: count,
  maxParallel: count,
  repair: z.custom<RunOptions['repair']>((one) => one === false || isFunction(one), 'must be a function or false'),
  agent: text,
  operationsOf: callback<'operationsOf'>(),
  callModule: callback<'callModule'>(),
  signal,
  onNode: callback<'onNode'>(),
  onWarning: callback<'onWarning'>(),
} satisfies Record<keyof LibraryOptions, unknown>);

export function checkedOptions(name: string, source: unknown, given: unknown): LibraryOptions {
  const checked = checkArguments(name, { source: z.string(), options }, { source, options: given }).options ?? {};
  if (checked.resume && !checked.file)
    throw new AssayError('usage', `In the call of ${name}, resume needs file, which names the run.`);
  return checked;
}
