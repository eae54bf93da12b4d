import { posix } from 'node:path';
import { inFolder } from '../../../util/shell.ts';
import type { ProjectFiles } from '../../shared/setup-plan.ts';
import type { ScriptStep } from './scripts.ts';

const RUNS = { jest: 'jest --passWithNoTests', vitest: 'vitest run --passWithNoTests' };

/** Nx's projects need no script. Its executors start a runner as a library, where no hook reaches it, so each is run itself. */
export function nxSteps(checkout: ProjectFiles, runners: string[]): ScriptStep[] {
  const projects = checkout.has('nx.json') ? checkout.find('*/**/project.json').map(posix.dirname) : [];
  return projects.flatMap((folder) => {
    const has = (name: string) => checkout.find(`${folder}/${name}.config.*`).length > 0;
    const runner = has('jest') ? 'jest' : has('{vite,vitest}') ? 'vitest' : undefined;
    if (!runner || !runners.includes(runner)) return [];
    return { name: folder, run: inFolder(folder, RUNS[runner]), runner, role: 'check' };
  });
}
