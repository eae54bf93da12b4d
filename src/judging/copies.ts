// `[setup] copy`: ignored files of the user's checkout. They are held in scratch, and never enter the store or the log.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Copies } from '../judge/setup/copies.ts';
import { digestOf, sha256 } from '../kernel/digest.ts';
import type { CommitId, Repository } from '../kernel/git/repository.ts';
import { splitRecords } from '../kernel/git/run.ts';
import { makeScratch } from '../kernel/scratch.ts';
import { remembered } from '../util/collections.ts';
import { AssayError } from '../util/errors.ts';
import { writeAtomically } from '../util/files.ts';
import { secretsIn } from './copied-secrets.ts';

const MAX_BYTES = 2 ** 20;
const folders = new Map<string, string>();

export async function findCopies(repository: Repository, base: CommitId, paths: string[]): Promise<Copies> {
  if (paths.length === 0) return { folder: '', outputs: [], secrets: [] };
  // Git lists nothing that is tracked, outside the checkout, in .git or behind a link.
  const flags = ['-z', '--others', '--ignored', '--exclude-standard'];
  const ignored = splitRecords(await repository.git(['ls-files', ...flags, '--', ...paths]));
  const files = [...new Set(paths)].map((path) => ({ path, content: readCopy(repository.root, path, ignored) }));
  const digest = digestOf(files.map(({ path, content }) => [path, sha256(content)]));
  const folder = remembered(folders, digest, () => {
    const made = makeScratch('copies');
    for (const { path, content } of files) writeAtomically(join(made, path), content);
    return made;
  });
  const secrets = await notIn(
    repository,
    base,
    files.flatMap(({ path, content }) => secretsIn(path, String(content))),
  );
  return { folder, outputs: files.map(({ path }) => path), digest, secrets };
}

function readCopy(root: string, path: string, ignored: string[]): Buffer {
  const stat = ignored.includes(path) ? statSync(join(root, path), { throwIfNoEntry: false }) : undefined;
  if (stat?.isFile() && stat.size <= MAX_BYTES) return readFileSync(join(root, path));
  const fault = stat?.isFile() ? 'is larger than 1 MB' : 'is not a file of this checkout that git ignores';
  throw new AssayError('bad-copy', `[setup] copy names ${path}, which ${fault}.`, {
    hint: 'Put the file there and add it to .gitignore, or take it out of `copy`. Committed files need no copy.',
  });
}

/** A value that the repository holds already is no secret. */
async function notIn(repository: Repository, base: CommitId, values: string[]): Promise<string[]> {
  if (values.length === 0) return [];
  const args = ['grep', '--no-color', '-I', '-F', '-h', '-o', '-f', '-', base];
  const { text } = await repository.git(args, { input: values.join('\n'), allow: [1] });
  return [...new Set(values)].filter((value) => !text.includes(value));
}
