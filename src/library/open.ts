// The front door as a program gets it: each argument is checked, and it can be closed.
import { resolve } from 'node:path';
import * as z from 'zod/mini';
import { doorTo } from '../assay.ts';
import { Project } from '../kernel/project.ts';
import { trustWhileOpen } from '../kernel/trust/record.ts';
import { checkArguments, folder, optionsOf } from '../util/arguments.ts';
import { AssayError, asAssayError } from '../util/errors.ts';
import { withClock } from '../util/timers.ts';
import { argumentsIn, type Calls } from './arguments.ts';

export interface Assay extends Calls {
  /** Interrupts what still runs, which loses nothing, and lets go of the project. */
  close(): Promise<void>;
}

type AnyCall = (...args: unknown[]) => Promise<unknown>;

export async function openChecked(dir: string, options: unknown): Promise<Assay> {
  const opening = { dir: folder, options: optionsOf({ trust: z.boolean() }) };
  const trust = checkArguments('openAssay', opening, { dir, options }).options?.trust;
  const shapes = argumentsIn(resolve(dir));
  const project = await Project.open(resolve(dir));
  if (trust) trustWhileOpen(project);
  const closing = new AbortController();
  const door = doorTo(project, { signal: closing.signal });
  const running = new Set<Promise<unknown>>();

  const checked =
    (name: string, shape: z.core.$ZodLooseShape, call: AnyCall): AnyCall =>
    async (...given) => {
      if (closing.signal.aborted) throw new AssayError('usage', `${name} was called after close.`);
      const names = Object.keys(shape);
      if (given.length > names.length) throw new AssayError('usage', `${name} was given too many arguments.`);
      const values = checkArguments(name, shape, Object.fromEntries(names.map((key, at) => [key, given[at]])));
      const result = withClock(() => call(...names.map((key) => values[key])));
      running.add(result);
      return result
        .catch((error) => Promise.reject(asAssayError(error) ?? error))
        .finally(() => running.delete(result));
    };
  const groups = Object.entries(shapes).map(([group, calls]) => {
    const own = door[group as keyof Calls] as Record<string, AnyCall>;
    const each = Object.entries(calls).map(([key, shape]) => [
      key,
      checked(`${group}.${key}`, shape, own[key] as AnyCall),
    ]);
    return [group, Object.fromEntries(each)];
  });
  return {
    ...Object.fromEntries(groups),
    async close() {
      closing.abort(new AssayError('interrupted', 'The project was closed.'));
      await Promise.allSettled(running);
      project.close();
    },
  };
}
