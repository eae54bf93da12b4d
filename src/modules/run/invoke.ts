import type { Store } from '../../kernel/store.ts';
import { AssayError, messageOf } from '../../util/errors.ts';
import { didYouMean } from '../../util/suggest.ts';
import { splitTarget } from '../names.ts';
import type { Module } from '../read/module.ts';
import { own } from '../values.ts';
import { hasEntry, withGuest } from './guest.ts';
import { type EnvironmentFinder, needsOf } from './runtime.ts';
import { Schemas } from './validate.ts';

/** Runs one operation of a module whose files are in the store, and holds both ends to their schemas. */
export async function invokeModule(
  module: Module,
  target: string,
  input: unknown,
  { store, environments, signal }: { store: Store; environments: EnvironmentFinder; signal?: AbortSignal },
): Promise<unknown> {
  const { name, op } = splitTarget(target);
  const operation = requireOperation(module, name, op);
  const schemas = new Schemas(module.interface);
  const value: unknown = asJson(input, target);
  const badInput = schemas.complaint(operation, 'in', value);
  if (badInput) throw failed('bad-input', `The input of ${target} breaks its schema: ${badInput}.`);
  if (!hasEntry(module))
    throw failed('no-entry', `The implementation of ${name} has no ${module.toolchain.entry} to call.`);

  const environment = await environments.for(needsOf({ ...module, contract: { ...module.contract, tests: {} } }));
  const answer = await withGuest(module, { store, environment, signal }, (guest) => guest.ask(operation, value));
  if (answer.kind === 'error') throw failed(answer.code, `${target} threw ${answer.code}: ${answer.message}`);
  if (answer.kind === 'silence') throw failed(answer.code, `${target} ${answer.what}.\n${answer.stderr}`.trim());
  const badOutput = schemas.complaint(operation, 'out', answer.out);
  if (badOutput) throw failed('bad-output', `The output of ${target} breaks its schema: ${badOutput}.`);
  return answer.out;
}

function asJson(input: unknown, target: string): unknown {
  try {
    return JSON.parse(JSON.stringify(input) ?? 'null');
  } catch (error) {
    throw failed('bad-input', `The input of ${target} is not JSON: ${messageOf(error)}`);
  }
}

function requireOperation({ interface: face }: Module, name: string, op: string | undefined): string {
  if (op !== undefined && own(face.operations, op)) return op;
  const known = Object.keys(face.operations);
  const hint = (op && didYouMean(op, known)) || `It has: ${known.map((one) => `${name}.${one}`).join(', ')}.`;
  if (op === undefined) throw new AssayError('usage', `Name an operation of ${name}.`, { hint });
  throw new AssayError('ENOOP', `${name} has no operation "${op}" (ENOOP).`, { hint, exitCode: 1 });
}

function failed(code: string, message: string): AssayError {
  return new AssayError(code, message, { exitCode: 1 });
}
