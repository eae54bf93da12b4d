import { symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { workingPolicy } from '../../src/kernel/policy/working.ts';
import { initProject } from '../../src/repo/init/init.ts';
import { readProjectFiles } from '../../src/repo/init/project-files.ts';
import { openCourt } from '../judge/support.ts';
import { Rig, ROOT } from '../support/rig.ts';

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

export const TOOLS = join(ROOT, 'test/tools/layouts/node_modules');
export const WITH_TOOLS = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin:${TOOLS}/.bin` };

/** The judge, on a base that has what `init` wrote for these files. A `node_modules` among them leads to the tools. */
export async function courtAfterInit({ node_modules: isLinked, ...files }, env = WITH_TOOLS) {
  const court = await openCourt({ ...asTexts(files), 'assay.toml': '' }, env);
  if (isLinked) symlinkSync(TOOLS, join(court.rig.dir, 'node_modules'));
  court.rig.commit({ 'assay.toml': null });
  const told = await court.rig.json('init');
  court.base = court.rig.commit();
  return Object.assign(court, told);
}
