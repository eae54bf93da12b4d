import { findMissing } from '../../kernel/git/linked.ts';
import { errorReason, type Reason } from '../../kernel/reason.ts';
import { matchGlobs } from '../../util/globs.ts';
import type { Checker } from '../run/checker.ts';

const KINDS = {
  submodule: {
    what: 'is a submodule whose commit your checkout lacks',
    fix: 'git submodule update --init --recursive',
  },
  'git-lfs': { what: 'is kept in Git LFS, and your clone lacks it', fix: 'git lfs pull' },
};

/** Without them, a sandbox would have an empty folder for a submodule, and a pointer for a Git LFS file. */
export async function findAbsent({ repository, tree, policy }: Checker): Promise<Reason[]> {
  const missing = await findMissing(repository, tree, matchGlobs(policy.setup.absent));
  return Object.entries(KINDS).flatMap(([code, { what, fix }]) => {
    const [file, ...others] = missing.flatMap(({ kind, path }) => (kind === code ? path : []));
    const advice = `Run \`${fix}\`. If the checks can do without it, name it in [setup] absent.`;
    const detail = others.length > 0 ? `${advice} The same holds for:\n${others.slice(0, 20).join('\n')}` : advice;
    return file ? errorReason(code, `${file} ${what}.`, { where: { file }, detail }) : [];
  });
}
