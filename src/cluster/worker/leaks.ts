// Only this machine knows its credentials, so no other could find one in the work. It must not leave here.
import type { Proposal } from '../../agents/assignment.ts';
import type { LaneTree } from '../../agents/lane/stage.ts';
import type { Repository, TreeId } from '../../kernel/git/repository.ts';
import { lfsFileOf } from '../../kernel/git/stored.ts';
import { diffTrees, editTree, readBlobs } from '../../kernel/git/trees.ts';
import type { Omission } from '../../rules/terms.ts';
import { Redactor } from '../../util/redact.ts';

/** A file that has gained a credential is put back as it was, and named, which refuses the change. */
export async function withoutLeaks(repository: Repository, start: TreeId, work: Proposal['work'], secrets: string[]) {
  if (!work || secrets.length === 0) return work;
  const redactor = new Redactor(secrets);
  const holdsOne = (content: Buffer | undefined) =>
    redactor.finds(String(lfsFileOf(repository, content) ?? content ?? '').replaceAll('\0', ''));
  const clean = async <Work extends LaneTree>(one: Work): Promise<Work> => {
    const changes = (await diffTrees(repository, start, one.tree)).filter(({ after }) => after?.mode !== 'submodule');
    const contentOf = await readBlobs(
      repository,
      changes.flatMap(({ before, after }) => [before?.id, after?.id]),
    );
    const leaks = changes.filter(
      ({ path, before, after }) =>
        (!before && redactor.finds(path)) || (holdsOne(contentOf(after?.id)) && !holdsOne(contentOf(before?.id))),
    );
    const found = leaks.map(({ path }): Omission => ({ path, why: 'unstorable', problem: 'holds a credential' }));
    return {
      ...one,
      tree: await editTree(
        repository,
        one.tree,
        leaks.map(({ path, before }) => [path, before]),
      ),
      omitted: [...one.omitted, ...found].map((each) => ({ ...each, path: redactor.redact(each.path) })),
    };
  };
  return { taken: await clean(work.taken), aside: await Promise.all(work.aside.map(clean)) };
}
