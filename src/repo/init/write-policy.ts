import { join } from 'node:path';
import { NATIVE_AGENTS } from '../../kernel/policy/agents.ts';
import { POLICY_FILE } from '../../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { writeAtomically } from '../../util/files.ts';
import { findProgram } from '../../util/programs.ts';
import { draftPolicy } from './draft.ts';
import { placeAll } from './place.ts';
import { readProjectFiles } from './project-files.ts';
import { findPlans } from './projects.ts';

/** Returns what it was drawn from, for a person. */
export async function writePolicy(project: Project, target: string): Promise<string[]> {
  const files = await readProjectFiles(requireRepository(project));
  const plans = await findPlans(files);
  const agent = NATIVE_AGENTS.find((name) => findProgram(name)) ?? NATIVE_AGENTS[0];
  const draft = { target, agent, ...placeAll(plans), failing: [], untried: [] };
  writeAtomically(join(project.root, POLICY_FILE), draftPolicy(draft));
  return plans.map(({ found, folder }) => (folder === '.' ? found : `${found} in ${folder}`));
}
