import { scanSecrets } from '../../judge/change/gates/secrets.ts';
import type { Repository } from '../../kernel/git/repository.ts';
import { type GitEntry, withContents } from '../../kernel/git/trees.ts';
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
  const blobs = files.flatMap(([path, { mode, id }]) => (mode === 'submodule' ? [] : { path, id }));
  while (blobs.length > 0) {
    for (const { path, content } of await withContents(repository, blobs.splice(0, FILES_AT_ONCE))) {
      const [reason] = await scanSecrets([{ path, content }], { allow: policy.gates.allow_secrets });
      if (reason) found.set(path, reason);
    }
  }
  return found;
}
