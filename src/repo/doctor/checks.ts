// What doctor asks of the repository: whether its checks could tell good work from bad.

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkBaseline, hasTestFiles } from '../../judge/baseline.ts';
import { runCanary } from '../../judge/canary.ts';
import type { JudgeContext } from '../../judge/verdict.ts';
import type { CommitId, Repository } from '../../kernel/git/repository.ts';
import { splitRecords } from '../../kernel/git/run.ts';
import { editTree, type GitEntry, readFileAt, writeBlobs } from '../../kernel/git/trees.ts';
import { KEYRING_FOLDER, POLICY_FILE, type Policy } from '../../kernel/policy/policy.ts';
import type { Project } from '../../kernel/project.ts';
import { findTarget } from '../../kernel/target.ts';
import { acceptedFailures } from '../../tasks/accepted.ts';
import { readIfPresent } from '../../util/files.ts';
import { type DoctorNote, type DoctorResult, failed, ok, warning } from './finding.ts';
import { adviceOnUnrun } from './unrun.ts';

/** The target as it would be with the checkout's assay.toml, so that a policy can be tried before it is committed. */
export async function examinePolicy(
  repository: Repository | undefined,
  policy: Policy,
): Promise<DoctorResult<CommitId>> {
  if (!repository) return warning('This folder is not in a git repository.', 'Tasks need one.');
  const working = readIfPresent(join(repository.root, POLICY_FILE));
  if (!working) return failed(`This checkout has no ${POLICY_FILE}.`, 'Run `assay init`.');
  if (policy.check.length === 0) {
    const message = `${POLICY_FILE} has no check, so no task could be judged.`;
    if (await hasOtherWork(repository))
      return warning(message, 'Your modules and pipelines need none. For tasks, add a [[check]].');
    return failed(message, 'Add a [[check]]. Only modules and pipelines can do without one.');
  }
  const { branch, tip } = await findTarget(repository);
  const committed = await readFileAt(repository, tip, POLICY_FILE);
  // The checkout may have other line ends than the commit.
  const lines = (bytes: Buffer) => bytes.toString().replaceAll('\r\n', '\n');
  if (committed && lines(committed) === lines(working)) return { ...ok(`${POLICY_FILE}, as on ${branch}`), value: tip };
  // With the keys, this is the very tree that the first task commits, so its baseline is already known.
  const value = await withFiles(repository, tip, [POLICY_FILE, ...(committed ? [] : keyFiles(repository.root))]);
  if (!committed) return { ...ok(`${POLICY_FILE}, which the first task will commit to ${branch}`), value };
  const message = `Your ${POLICY_FILE} is tried here, but tasks are judged by the one on ${branch}.`;
  return { ...warning(message, 'Commit it there to use it.'), value };
}

/** Whether the checkout has modules or pipelines, which bring their own contracts. */
async function hasOtherWork(repository: Repository): Promise<boolean> {
  const paths = splitRecords(await repository.git(['ls-files', '-z', '--cached', '--others', '--exclude-standard']));
  return paths.some((path) => /(^|\/)wiring\.toml$|\.a[es]$/.test(path));
}

function keyFiles(root: string): string[] {
  const folder = join(root, KEYRING_FOLDER);
  const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isFile()).map(({ name }) => `${KEYRING_FOLDER}/${name}`);
}

/** A commit on no branch, with these files as the checkout has them. */
async function withFiles(repository: Repository, parent: CommitId, paths: string[]): Promise<CommitId> {
  const contents = paths.map((path) => readFileSync(join(repository.root, path)));
  const ids = await writeBlobs(repository, contents);
  const edits = ids.map((id, index): [string, GitEntry] => [paths[index] ?? '', { mode: 'file', id }]);
  const tree = await editTree(repository, await repository.treeOf(parent), edits);
  return repository.commitTree(tree, [parent], `Try ${POLICY_FILE}`);
}

/** Its value says that there are tests, which can then be shown to fail. */
export async function examineBaseline(
  project: Project,
  base: CommitId,
  context: JudgeContext,
): Promise<DoctorResult<true>> {
  const { reasons, failing, unknown, checks } = await checkBaseline(base, context);
  const hasTests = await hasTestFiles(base, context);
  if (reasons.length > 0) return { ...failed('No work could be judged against the target as it is.'), reasons };
  const summary = checks
    .map(
      ({ name, kind, passed }) =>
        `${name}: ${kind !== 'exit-code' ? `${passed} passed` : passed ? 'by exit code' : 'fails'}`,
    )
    .join('; ');
  const accepted = acceptedFailures(project);
  const open = unknown.filter(({ test }) => !accepted.includes(test)).map(({ test, cause }) => `${test}: ${cause}`);
  const waits =
    'These fail, so changes that could affect them will need your approval. Fix them, or run `assay accept`:';
  const [heading, tests] = open.length > 0 ? [waits, open] : ['These fail, and you have accepted that:', failing];
  const advice = tests.length > 0 ? [heading, ...tests].join('\n') : undefined;
  const suites = checks.filter(({ kind }) => kind === 'in-process');
  if (!hasTests && suites.length > 0 && suites.every(({ passed }) => passed === 0)) {
    return warning('There is no test yet.', "Each task's examiner writes some, and they land with the work.");
  }
  if (hasTests && (suites.length > 0 ? suites : checks).every(({ passed }) => passed === 0)) {
    const hint = advice ?? 'The checks skip every test, or collect none. Does the sandbox lack what they need?';
    return failed(`No test passes on the target, so none could tell good work from bad (${summary}).`, hint);
  }
  const all = [advice, await adviceOnUnrun(base, context)].filter(Boolean).join('\n');
  return { ...(all ? warning(summary, all) : ok(summary)), value: true };
}

export async function examineCanary(base: CommitId, context: JudgeContext): Promise<DoctorNote> {
  const canary = await runCanary(base, context);
  if (canary.status === 'unavailable') return warning('There is no source file to break.');
  const { file } = canary;
  if (canary.status === 'noticed') return ok(`${canary.check} fails when source files such as ${file} are broken`);
  const hint = 'The checks may be testing an installed or built copy, or nothing.';
  return failed(`No check fails when source files such as ${file} are broken in a scratch copy.`, hint);
}
