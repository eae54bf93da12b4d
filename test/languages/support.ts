import { execFileSync } from 'node:child_process';
import { dirname } from 'node:path';
import { openCourt } from '../judge/support.ts';
import { Rig } from '../support/rig.ts';

/** The folder of a program, as this user finds it. */
export const folderOf = (program) => dirname(execFileSync('sh', ['-c', `command -v ${program}`], { encoding: 'utf8' }));

/** A judge of these files, under the policy that `assay init` writes for them. `envOf` may prepare the user's settings. */
export async function initialised(files, envOf = (_) => ({})) {
  const rig = Rig.repo(files);
  const env = envOf(rig);
  Object.assign(rig.env, env);
  await rig.ok('init');
  const policy = rig.read('assay.toml');
  return Object.assign(await openCourt({ ...files, 'assay.toml': policy }, env), { policy });
}

/** A verdict's reasons in full, so that a failure tells why. */
export const told = ({ reasons }) => reasons.map(({ message, detail = '' }) => `${message}\n${detail}`).join('\n');
