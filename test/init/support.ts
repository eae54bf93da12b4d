import { workingPolicy } from '../../src/kernel/policy/working.ts';
import { initProject } from '../../src/repo/init/init.ts';
import { readProjectFiles } from '../../src/repo/init/project-files.ts';
import { Rig } from '../support/rig.ts';

/** What is not text is written as JSON. */
export function asTexts(files) {
  const text = (content) => (typeof content === 'string' ? content : JSON.stringify(content));
  return Object.fromEntries(Object.entries(files).map(([path, content]) => [path, text(content)]));
}

function uncommitted(files) {
  const rig = new Rig(asTexts(files));
  rig.git('init', '-q');
  return rig.project();
}

export async function filesIn(files) {
  return readProjectFiles((await uncommitted(files)).repository);
}

/** With no commit there is nothing to try a check on, so this runs no sandbox. */
export async function policyFor(files) {
  const project = await uncommitted(files);
  await initProject(project);
  const policy = workingPolicy(project.root);
  return { ...policy, checks: policy.check.map(({ run, runner }) => (runner ? `${run} [${runner}]` : run)) };
}
