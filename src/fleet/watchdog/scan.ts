import { type GitEntry, withContents } from '../../kernel/git/trees.ts';
import type { Policy } from '../../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import type { Reason } from '../../kernel/reason.ts';
import { scanSecrets } from '../../rules/gates/secrets.ts';
import { falseAlarms } from '../../tasks/false-alarms.ts';

const FILES_AT_ONCE = 200;

/** The files that hold a secret that nobody approved, or cannot be scanned, each with its masked reason. */
export async function findSecrets(
  project: Project,
  policy: Policy,
  files: [string, GitEntry][],
): Promise<Map<string, Reason>> {
  const repository = requireRepository(project);
  const isApproved = falseAlarms(project);
  const found = new Map<string, Reason>();
  const blobs = files.flatMap(([path, { mode, id }]) => (mode === 'submodule' ? [] : { path, id }));
  while (blobs.length > 0) {
    for (const { path, content } of await withContents(repository, blobs.splice(0, FILES_AT_ONCE))) {
      const [reason] = await scanSecrets([{ path, content }], { allow: policy.gates.allow_secrets });
      if (reason && !isApproved(reason)) found.set(path, reason);
    }
  }
  return found;
}
