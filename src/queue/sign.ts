import type { Repository } from '../kernel/git/repository.ts';
import { errorCode, messageOf } from '../util/errors.ts';
import type { Admission } from './admission.ts';
import type { MoveResult } from './branch.ts';
import type { Layer, Stack } from './stack.ts';

/** The stack as it will be shipped: with these messages, and signed where `git commit` would sign. */
export async function finalCommits(
  repository: Repository,
  stack: Stack,
  messageFor: (admission: Admission) => string | Promise<string>,
): Promise<Stack | Extract<MoveResult, { kind: 'blocked' }>> {
  const sign = (await repository.setting('commit.gpgSign', 'bool')) === 'true';
  const layers: Layer[] = [];
  try {
    for (const layer of stack.layers) {
      const parent = layers.at(-1)?.commit ?? stack.base;
      const commit = await repository.commitTree(layer.tree, [parent], await messageFor(layer.admission), { sign });
      layers.push({ ...layer, commit });
    }
  } catch (error) {
    if (!sign || errorCode(error) !== 'git-failed') throw error;
    const cause = messageOf(error).replace(/\s+/g, ' ');
    return { kind: 'blocked', why: `commit.gpgSign is set, and the commit could not be signed: ${cause}` };
  }
  return { ...stack, layers };
}
