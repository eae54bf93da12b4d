import { unknownAgent } from '../agents/names.ts';
import { workingPolicy } from '../kernel/policy/working.ts';
import { type Project, requireRepository } from '../kernel/project.ts';
import { targetName } from '../kernel/target-name.ts';
import { remembered } from '../util/collections.ts';
import { orElse } from '../util/errors.ts';
import { requireBranch } from './destination.ts';
import { targetPolicy } from './target-policy.ts';

/** Refuses a mistyped agent or branch. Each name is checked once, however many tasks give it. */
export function nameChecks(project: Project) {
  const repository = requireRepository(project);
  const once =
    <T>(check: (name: string) => Promise<T>, known = new Map<string, Promise<T>>()) =>
    (name: string) =>
      remembered(known, name, () => check(name));
  return {
    agent: once(async (name) => {
      // The working policy may be committed before the task starts.
      const working = orElse(() => workingPolicy(project.root));
      const error = unknownAgent({ agents: { ...working?.agents, ...(await targetPolicy(project))?.agents } }, name);
      if (error) throw error;
    }),
    /** Undefined for the target itself. */
    branch: once(async (name) => {
      if (name === (await targetName(repository))) return undefined;
      await requireBranch(repository, name);
      return name;
    }),
  };
}
