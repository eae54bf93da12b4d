import type { Project } from '../kernel/project.ts';
import type { Store } from '../kernel/store.ts';
import { AssayError, messageOf } from '../util/errors.ts';
import { didYouMean } from '../util/suggest.ts';
import { requireLive } from './ledger/ledger.ts';
import { splitTarget } from './names.ts';
import { loadModule, type Module } from './read/module.ts';
import { hasEntry, withGuest } from './run/guest.ts';
import { Environments, needsOf } from './run/runtime.ts';
import { Schemas } from './run/validate.ts';
import { own } from './values.ts';
import { workspaceIn } from './workspace.ts';

export interface CallOptions {
  signal?: AbortSignal;
  /** The workspace is the nearest at or above this folder. By default it is at the project's root. */
  from?: string;
}

/** Runs the live artifact of `name.op` in a sandbox. An error that the module throws keeps its code. */
export async function callModule(
  project: Project,
  target: string,
  input: unknown,
  options: CallOptions = {},
): Promise<unknown> {
  const workspace = workspaceIn(project, options.from);
  // The store's copy answers, so that nothing in the module's folder can break a call.
  const module = loadModule(project.store, requireLive(workspace, splitTarget(target).name));
  return invokeModule(module, target, input, {
    store: project.store,
    environments: await Environments.of(project),
    signal: options.signal,
  });
}

/** Runs one operation of a module whose files are in the store, and holds both ends to their schemas. */
export async function invokeModule(
  module: Module,
  target: string,
  input: unknown,
  { store, environments, signal }: { store: Store; environments: Environments; signal?: AbortSignal },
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
