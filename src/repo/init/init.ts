import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { JudgeHooks } from '../../judge/verdict.ts';
import type { Repository } from '../../kernel/git/repository.ts';
import { POLICY_FILE } from '../../kernel/policy/policy.ts';
import { workingPolicy } from '../../kernel/policy/working.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { publicKeyPath, publishKey } from '../../kernel/receipts/keyring.ts';
import { signingKey } from '../../kernel/receipts/keys.ts';
import { chooseTarget, isUncommitted, settledTarget } from '../../kernel/target-name.ts';
import type { Granted } from '../../kernel/trust/grants.ts';
import { CONTAINERFILE, type OwnImage, prepareImage } from './image/image.ts';
import { acceptOwnGrants } from './own-grants.ts';
import { type BarNotes, writePolicy } from './write-policy.ts';

export interface Initialised extends BarNotes {
  /** From the project's root. Empty when all was there already. */
  written: string[];
  /** What a new assay.toml was drawn from. */
  found: string[];
  key: string;
  target: string;
  agent: string;
  checks: { name: string; run?: string; runner?: string }[];
  hasCommit: boolean;
  /** Where sandboxes are containers, and the policy names no image. */
  image?: OwnImage;
  /** What the checkout's policy asks for of the user's. */
  grants: { accepted: Granted[]; unaccepted: Granted[] };
}

/** Writes what the project lacks, and changes nothing that is there. It commits nothing. */
export async function initProject(project: Project, hooks: JudgeHooks = {}): Promise<Initialised> {
  const repository = requireRepository(project);
  const isNew = !existsSync(join(project.root, POLICY_FILE));
  const settled = await settledTarget(repository);
  const written = isNew ? await writePolicy(project, settled ?? (await likelyTarget(repository))) : undefined;
  const { target: named, agent } = workingPolicy(project.root);
  const target = settled ?? named;
  if (!settled && (await isOwnChoice(repository, target))) chooseTarget(repository, target);
  const key = signingKey();
  const published = publishKey(project.root, key);
  project.register();
  const grants = await acceptOwnGrants(project);
  const image = await prepareImage(project, workingPolicy(project.root));
  const bar = (await written?.settle(hooks)) ?? { leftOut: [] };
  const { check } = workingPolicy(project.root);
  return {
    written: [
      ...(isNew ? [POLICY_FILE] : []),
      ...(published ? [publicKeyPath(key)] : []),
      ...(image?.isFileNew ? [CONTAINERFILE] : []),
    ],
    found: written?.found ?? [],
    key: key.id,
    target,
    agent,
    checks: check.map(({ name, run, pipeline, runner }) => ({ name, run: run ?? pipeline, runner })),
    hasCommit: Boolean(await repository.findCommit('HEAD')),
    grants,
    image,
    ...bar,
  };
}

/** A branch that came from origin with its policy may be anyone's, and running `init` does not vouch for it. */
async function isOwnChoice(repository: Repository, target: string): Promise<boolean> {
  return !(await repository.findCommit(`refs/remotes/origin/${target}`)) || isUncommitted(repository, POLICY_FILE);
}

/** The branch that the user is on: someone who tries Assay on a side branch expects the others to stay as they are. */
async function likelyTarget(repository: Repository): Promise<string> {
  const current = await repository.currentBranch();
  if (current) return current;
  const remote = await repository.ask(['symbolic-ref', '--quiet', 'refs/remotes/origin/HEAD']);
  if (remote !== undefined) return remote.replace('refs/remotes/origin/', '');
  const has = (branch: string) => repository.findCommit(`refs/heads/${branch}`);
  return !(await has('main')) && (await has('master')) ? 'master' : 'main';
}
