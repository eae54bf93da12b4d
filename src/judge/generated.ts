import type { CommitId, TreeId } from '../kernel/git/repository.ts';
import { requireStored } from '../kernel/git/stored.ts';
import { blobIdOf, diffTrees, editTree, type GitEntry, type Listing } from '../kernel/git/trees.ts';
import { type Reason, refusal } from '../kernel/reason.ts';
import { findFiles, type LeftFile, readAllLeft } from '../sandbox/left.ts';
import { describeEnding, succeeded } from '../sandbox/sandbox.ts';
import { AssayError } from '../util/errors.ts';
import { matchGlobs } from '../util/globs.ts';
import { withCheckFolder } from './run/check-folder.ts';
import type { Checker } from './run/checker.ts';
import { openChecker } from './run/checker.ts';
import { tail } from './run/results.ts';
import { abridged } from './steps/reasons.ts';
import type { JudgeContext } from './verdict.ts';

const MAX_OUTPUT_BYTES = 256 * 2 ** 20;

type TreeEdit = [path: string, entry: GitEntry | undefined];

/** The tree with the base policy's generators run. Throws `generator-failed` if one fails. */
export async function regenerate(base: CommitId, tree: TreeId, context: JudgeContext): Promise<TreeId> {
  const checker = await openChecker(base, context);
  const made = await generate(checker, tree);
  if (typeof made === 'string') return made;
  throw new AssayError(made.code, made.message, { hint: made.detail, exitCode: 1 });
}

/** The gate: a generated file must be what its generator makes. */
export async function checkGenerated(checker: Checker, candidate: TreeId): Promise<Reason[]> {
  const made = await generate(checker, candidate);
  if (typeof made !== 'string') return [made];
  const changes = made === candidate ? [] : await diffTrees(checker.repository, candidate, made);
  return abridged(
    changes.map(({ path }) => {
      const command = checker.policy.generated.find(({ files }) => matchGlobs(files)(path))?.run;
      return refusal('generated-differs', `${path} is not what \`${command}\` makes.`, { where: { file: path } });
    }),
  );
}

async function generate(checker: Checker, tree: TreeId): Promise<TreeId | Reason> {
  if (checker.policy.generated.length === 0) return tree;
  const declared = matchGlobs(checker.policy.generated.flatMap(({ files }) => files));
  const isOutput = (path: string) => declared(path) && !checker.isHidden(path);
  const [onBase, listing] = await Promise.all([checker.list(checker.tree), checker.list(tree)]);
  // A new file there must be made afresh, or one written by hand would pass for generated.
  const git = await checker.without(tree, (path) => checker.isHidden(path) || (isOutput(path) && !onBase.has(path)));

  return withCheckFolder(checker, { git }, async ({ folder, shell }) => {
    for (const { run } of checker.policy.generated) {
      const { ending, stdout, stderr } = await shell(`export PYTHONDONTWRITEBYTECODE=1; ${run}`);
      if (succeeded(ending)) continue;
      return refusal('generator-failed', `\`${run}\` ${describeEnding(ending)}.`, { detail: tail(stdout + stderr) });
    }
    const files = readAllLeft(folder, findFiles(folder, isOutput), MAX_OUTPUT_BYTES);
    if ('why' in files) {
      const what = files.why === 'oversized' ? 'more than 256 MB' : `${files.path}, which cannot be read`;
      return refusal('generator-failed', `The generators wrote ${what}.`);
    }
    const made = await storeOutputs(checker, files, listing);
    const old = [...listing].filter(([path, { mode }]) => isOutput(path) && mode !== 'link' && mode !== 'submodule');
    return editTree(checker.repository, tree, new Map([...old.map(([path]): TreeEdit => [path, undefined]), ...made]));
  });
}

async function storeOutputs(checker: Checker, files: LeftFile[], old: Listing): Promise<TreeEdit[]> {
  // One that was left alone is in its stored form already.
  const written = files.filter(({ path, content }) => old.get(path)?.id !== blobIdOf(checker.repository, content));
  const ids = await requireStored(checker.repository, checker.baseTree, written);
  return files.map(({ path, mode }): TreeEdit => {
    const id = ids.get(path) ?? old.get(path)?.id;
    return [path, id && { mode, id }];
  });
}
