import { AssayError, messageOf } from '../../util/errors.ts';
import type { Module } from '../read/module.ts';
import { CheckedModule } from './checked.ts';
import { Instance } from './instance.ts';
import type { RunContext } from './runtime.ts';

/** Answers `name.op`, and keeps each module's sandbox warm until it is closed. */
export interface ModuleCalls {
  call(target: string, input: unknown, signal?: AbortSignal): Promise<unknown>;
  close(): Promise<void>;
}

export function openWarm(name: string, module: Module, context: RunContext): CheckedModule {
  return new CheckedModule(name, new Instance(module, { ...context, isWarm: true }));
}

/** The output, or an AssayError. An error that the module throws keeps its code. */
export async function invoke(
  module: CheckedModule,
  op: string,
  input: unknown,
  signal?: AbortSignal,
): Promise<unknown> {
  const target = `${module.name}.${op}`;
  const result = await module.call(op, asJson(input, target), { signal });
  if (result.kind === 'out') return result.out;
  const { kind, code, message, hint } = result;
  const exitCode = kind === 'refused' && code === 'usage' ? 2 : 1;
  throw new AssayError(code, kind === 'thrown' ? `${target} threw ${code}: ${message}` : message, { hint, exitCode });
}

function asJson(input: unknown, target: string): unknown {
  try {
    return JSON.parse(JSON.stringify(input) ?? 'null');
  } catch (error) {
    throw new AssayError('bad-input', `The input of ${target} is not JSON: ${messageOf(error)}`, { exitCode: 1 });
  }
}
