import { editTree, writeBlobs } from '../../src/kernel/git/trees.ts';
import { parsePolicy } from '../../src/kernel/policy/policy.ts';
import { inspectChange } from '../../src/rules/inspect.ts';
import { Rig } from '../support/rig.ts';

export const link = (target) => ({ mode: 'link', content: target });
export const check = (run, runner) =>
  `[[check]]\nname = "test"\nrun = ${JSON.stringify(run)}\n${runner ? `runner = "${runner}"\n` : ''}`;

/** Makes `inspect(base, edits, options)`, which lays both over an empty tree of one repository. Null deletes a file. */
export async function inspector() {
  const { repository } = await Rig.repo().project();
  const empty = await repository.treeOf('HEAD');
  const lay = async (tree, files) => {
    const entries = Object.entries(files).map(([path, file]) => [
      path,
      file?.mode ? file : { mode: 'file', content: file },
    ]);
    const ids = await writeBlobs(
      repository,
      entries.map(([, { content }]) => Buffer.from(content ?? '')),
    );
    const entryOf = ({ mode, content }, id) =>
      content === null ? undefined : { mode, id: mode === 'submodule' ? content : id };
    return editTree(
      repository,
      tree,
      entries.map(([path, file], index) => [path, entryOf(file, ids[index])]),
    );
  };
  return async (base, edits, { policy = check('node --test', 'node'), credentials, ...submission } = {}) => {
    const start = await lay(empty, base);
    const report = await inspectChange({
      repository,
      policy: parsePolicy(Buffer.from(policy)),
      start,
      candidate: await lay(start, edits),
      submission: { tests: {}, owns: [], mayEdit: [], proof: 'red-green', ...submission },
      credentials,
    });
    const all = Object.values(report.reasons).flat();
    return { ...report, all, found: all.map(({ code, where }) => `${code} ${where?.file ?? ''}`.trim()).sort() };
  };
}
