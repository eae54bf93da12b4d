// New tests inside the product's own files. To see them fail, they are put into the base's form of those files.
import type { TreeId } from '../../kernel/git/repository.ts';
import { addToGitTree } from '../../kernel/tree.ts';
import { languageOf } from '../../languages/languages.ts';
import type { JudgedChange } from './change.ts';

/** The source files of the change whose tests can be told from their code. */
export function inlineHolders({ checker, report }: JudgedChange): string[] {
  return report.changes
    .filter(
      ({ path, after }) => after && after.mode !== 'link' && languageOf(path)?.withTestsOf && !checker.isTest(path),
    )
    .map(({ path }) => path);
}

export async function withInlineTests(change: JudgedChange, tree: TreeId): Promise<TreeId> {
  const { checker, start, exact } = change;
  const paths = inlineHolders(change);
  if (paths.length === 0) return tree;
  const [before, after] = await Promise.all([checker.read({ git: start }, paths), checker.read({ git: exact }, paths)]);
  const files = paths.map(async (path) => {
    const text = await languageOf(path)?.withTestsOf?.(before.get(path) ?? '', after.get(path) ?? '');
    return [path, { digest: checker.context.store.put(text ?? '') }] as const;
  });
  return addToGitTree(checker.context, tree, Object.fromEntries(await Promise.all(files)));
}
