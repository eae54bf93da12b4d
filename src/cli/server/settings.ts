import { realpathSync, statSync } from 'node:fs';
import type { PipelineSettings } from '../../server/pipelines.ts';
import { AssayError } from '../../util/errors.ts';

/** A mistake in the flags stops the server now, and not each caller later. */
export function checkedSettings<S extends PipelineSettings>(flags: S): S {
  const { dir, env = [] } = flags;
  if (dir !== undefined && !statSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
    throw new AssayError('no-such-folder', `There is no folder ${dir}.`);
  }
  const unset = env.find((name) => !Object.hasOwn(process.env, name));
  if (unset) throw new AssayError('no-secret', `The variable ${unset} is not set.`, { hint: 'Export it first.' });
  return { ...flags, dir: dir && realpathSync(dir) };
}
