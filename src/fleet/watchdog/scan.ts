import { scanSecrets } from '../../judge/change/gates/secrets.ts';
import type { Repository } from '../../kernel/git/repository.ts';
import { type GitEntry, readBlobs } from '../../kernel/git/trees.ts';
import type { Policy } from '../../kernel/policy/policy.ts';
import type { Reason } from '../../kernel/reason.ts';

const FILES_AT_ONCE = 200;

/** The files that hold a secret or cannot be scanned, each with its masked reason. */
export async function findSecrets(
  repository: Repository,
  policy: Policy,
  files: [string, GitEntry][],
): Promise<Map<string, Reason>> {
  const found = new Map<string, Reason>();
  const blobs = files.filter(([, { mode }]) => mode !== 'submodule');
  for (let start = 0; start < blobs.length; start += FILES_AT_ONCE) {
    const some = blobs.slice(start, start + FILES_AT_ONCE);
    const contents = await readBlobs(
      repository,
      some.map(([, { id }]) => id),
    );
    for (const [index, [path]] of some.entries()) {
      const [reason] = await scanSecrets([{ path, content: contents[index] ?? Buffer.alloc(0) }], {
        allow: policy.gates.allow_secrets,
      });
      if (reason) found.set(path, reason);
    }
  }
  return found;
}
