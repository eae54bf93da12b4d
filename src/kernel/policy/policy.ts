import * as z from 'zod/mini';
import { described } from '../../util/arguments.ts';
import { AssayError } from '../../util/errors.ts';
import { literalGlob, matchGlobs, type PathTest } from '../../util/globs.ts';
import { Recent } from '../../util/recent.ts';
import { parseToml } from '../../util/toml.ts';
import { type Digest, sha256 } from '../digest.ts';
import type { CommitId, Repository } from '../git/repository.ts';
import { splitRecords } from '../git/run.ts';
import { readFileAt } from '../git/trees.ts';
import { agentKeys } from './agents.ts';
import { checkKeys } from './checks.ts';
import { fleetKeys } from './fleet.ts';
import { gateKeys } from './gates.ts';
import { landingKeys } from './landing.ts';
import { modelKeys } from './model.ts';
import { serviceKeys } from './services.ts';

export const POLICY_FILE = 'assay.toml';
export const POLICY_FORMAT = 1;
export const KEYRING_FOLDER = '.assay/keys';

const workspaces = new Recent<string[]>(4);

export const policySchema = z
  .strictObject({
    format: described(
      z.optional(z.int().check(z.refine((format) => format === POLICY_FORMAT, 'is not one that this Assay knows'))),
      `The version of this file's format, which is ${POLICY_FORMAT}.`,
    ),
    ...landingKeys,
    ...agentKeys,
    ...checkKeys,
    ...serviceKeys,
    ...gateKeys,
    ...fleetKeys,
    ...modelKeys,
  })
  .check(
    z.refine(({ setup, service }) => !setup.seed || service.length > 0, {
      path: ['setup', 'seed'],
      message: 'needs a [[service]] to fill. What makes files belongs in `build`',
    }),
  );

/** assay.toml with its defaults filled in, and the digest of its bytes. */
export type Policy = z.output<typeof policySchema> & { digest: Digest };

export function parsePolicy(bytes: Uint8Array, file: string = POLICY_FILE): Policy {
  const policy = parseToml(bytes, file, policySchema);
  // Installs and builds often read a database's address too, though they do not connect.
  Object.assign(policy.setup.env, ...policy.service.map(({ env }) => env));
  return { ...policy, digest: sha256(bytes) };
}

/** The policy that judges work which starts from this commit. */
export async function policyAt(repository: Repository, base: CommitId): Promise<Policy> {
  const policy = await findPolicyAt(repository, base);
  if (policy) return policy;
  throw new AssayError('no-policy', `Commit ${base.slice(0, 8)} has no ${POLICY_FILE}.`, {
    hint: 'Run `assay init`, and commit what it writes.',
  });
}

export async function findPolicyAt(repository: Repository, commit: CommitId): Promise<Policy | undefined> {
  const bytes = await readFileAt(repository, commit, POLICY_FILE);
  const policy = bytes && parsePolicy(bytes, `${commit.slice(0, 8)}:${POLICY_FILE}`);
  policy?.tests.heldout.push(
    ...(await workspaces.get(`${repository.gitDir} ${commit}`, () => workspaceHeldout(repository, commit))),
  );
  return policy;
}

export function heldoutPaths(policy: Policy): PathTest {
  return matchGlobs(['heldout/**', ...policy.tests.heldout]);
}

/** A workspace of modules keeps its held-out tests beside its wiring, also where that is below the root. */
async function workspaceHeldout(repository: Repository, base: CommitId): Promise<string[]> {
  const folders = splitRecords(await repository.git(['ls-tree', '-r', '-d', '-z', '--name-only', '--full-tree', base]));
  const globs: string[] = [];
  for (const folder of folders.filter((path) => path.endsWith('/heldout'))) {
    if (await readFileAt(repository, base, folder.replace(/heldout$/, 'wiring.toml'))) globs.push(literalGlob(folder));
  }
  return globs;
}

/** Every shell command that is run to judge a tree. */
export function commandsOf({ setup, check, generated, service }: Policy): string[] {
  const runs = [...check, ...generated, ...service].map(({ run }) => run);
  return [setup.run, setup.build, setup.seed, ...runs, ...service.map(({ ready }) => ready)].flatMap(
    (run) => run ?? [],
  );
}
