import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withScratch } from '../scratch.ts';
import { askBatch } from './batch.ts';
import type { BlobId, Repository } from './repository.ts';

/** As git does for a fetch, this many are kept as one pack. */
const LEAST_PACKED = 100;

/** The id that git would give these bytes. */
export function objectIdOf({ hash }: Repository, type: string, content: Uint8Array): string {
  return createHash(hash).update(`${type} ${content.length}\0`).update(content).digest('hex');
}

/** Byte for byte, and in order: no filter or line-end setting applies. */
export async function writeObjects({ gitDir }: Repository, type: 'blob' | 'tree', contents: Uint8Array[]) {
  if (contents.length === 0) return [];
  return withScratch('objects', async (folder) => {
    const paths = contents.map((content, index) => {
      writeFileSync(join(folder, `${index}`), content);
      return `"${join(folder, `${index}`).replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
    });
    // A folder is kept as it was found, even with an entry that git would now object to.
    const command = ['hash-object', '-w', '-t', type, '--literally', '--no-filters', '--stdin-paths'];
    return (await askBatch(gitDir, command, paths)).map(({ line }) => line);
  });
}

export async function writeBlobs(repository: Repository, contents: Uint8Array[]): Promise<BlobId[]> {
  if (contents.length < LEAST_PACKED) return (await writeObjects(repository, 'blob', contents)) as BlobId[];
  const commands = contents.flatMap((content, index) => [
    Buffer.from(`blob\nmark :${index + 1}\ndata ${content.length}\n`),
    content,
    Buffer.from(`\nget-mark :${index + 1}\n`),
  ]);
  const { text } = await repository.git(['fast-import', '--quiet'], { input: Buffer.concat(commands) });
  return text.split('\n') as BlobId[];
}
