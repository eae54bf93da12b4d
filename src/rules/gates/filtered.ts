import { withAttributes } from '../../kernel/git/attributes.ts';
import { lfsFileOf, smudge } from '../../kernel/git/stored.ts';
import type { ChangeView } from '../view.ts';
import type { Blob } from './secrets.ts';

/**
 * The files as the secret scan must read them: what lies behind a Git LFS pointer, and what an agent wrote before a
 * filter hid it. What a person encrypts is meant to hold secrets, and is read as it is stored.
 */
export async function behindFilters({ repository, before, after }: ChangeView, files: Blob[], byPerson: boolean) {
  return withAttributes(repository, before, async (attributes) => {
    const filters = await attributes.filtersOf(byPerson ? [] : files.map(({ path }) => path));
    const read: Blob[] = [];
    for (const file of files) {
      const [filter, entry] = [filters.get(file.path), after.get(file.path)];
      const isNew = filter && entry && entry.mode !== 'link' && !file.before?.equals(file.content);
      const plain =
        lfsFileOf(repository, file.content) ?? (isNew && (await smudge(attributes, file.path, entry.id, filter)));
      if (!plain || plain.equals(file.content)) read.push(file);
      else {
        const content = Buffer.concat([plain, Buffer.from('\n'), file.content]);
        read.push({ ...file, content, before: lfsFileOf(repository, file.before) ?? file.before });
      }
    }
    return read;
  });
}
