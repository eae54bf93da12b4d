import { join } from 'node:path';
import type { JudgeHooks } from '../../judge/verdict.ts';
import { NATIVE_AGENTS } from '../../kernel/policy/agents.ts';
import { POLICY_FILE } from '../../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { writeAtomically } from '../../util/files.ts';
import { findProgram } from '../../util/programs.ts';
import { withBar } from './bar.ts';
import { type Draft, draftPolicy } from './draft.ts';
import { type FolderCheck, placeAll } from './place.ts';
import { readProjectFiles, trackedOnly } from './project-files.ts';
import { type FoundPlan, findPlans } from './projects.ts';
import { findNeeds, withNeeds } from './services/services.ts';

/** What became of the linters, formatters and type checkers that are not simply checks. */
export interface BarNotes {
  /** They fail on the target. */
  leftOut: { run: string; output: string }[];
  /** Why they could not be tried there. */
  untried?: string;
}

export interface WrittenPolicy {
  /** What it was drawn from, for a person. */
  found: string[];
  /** Tries the linters, and writes it again with those that pass. Until then each counts only where it passes on the base. */
  settle(hooks: JudgeHooks): Promise<BarNotes>;
}

export async function writePolicy(project: Project, target: string): Promise<WrittenPolicy> {
  const files = await readProjectFiles(requireRepository(project));
  const plans = (await withBar(files, await findPlans(files))).filter(isNeeded);
  const agent = NATIVE_AGENTS.find((name) => findProgram(name)) ?? NATIVE_AGENTS[0];
  const needs = await findNeeds(await trackedOnly(requireRepository(project), files), plans);
  const write = (kept: FoundPlan[], notes: Partial<Draft>) => {
    const draft = { target, agent, needs, ...withNeeds(placeAll(kept), needs), failing: [], untried: [], ...notes };
    writeAtomically(join(project.root, POLICY_FILE), draftPolicy(draft));
  };
  const bar = placeAll(plans).checks.filter(({ source }) => source.lints ?? source.needsTrial);
  const untried = bar.map(({ name }) => name);
  // Setup stays as it is tried, with the tools of those that fail, so that the first task need not run it again.
  const equipped = plans.map(withTools);
  write(equipped, { untried });

  /** Tries those of the plans' checks, and puts its parts in the place of each that fails. */
  const sift = async (all: FoundPlan[], sources: FolderCheck[], hooks: JudgeHooks) => {
    const tried = placeAll(all).checks.filter(({ source }) => sources.includes(source));
    const names = tried.map(({ name }) => name);
    write(all, { untried: names });
    const trial = await (await import('./trial.ts')).tryChecks(project, names, hooks);
    if ('untried' in trial) return trial;
    const failing = trial.failing.flatMap(({ name, output }) =>
      tried.flatMap((check) => (check.name === name ? { check, output } : [])),
    );
    const left = (check: FolderCheck) =>
      failing.some((each) => each.check.source === check) ? (check.parts ?? []) : check;
    return { failing, kept: all.map((plan) => ({ ...plan, checks: plan.checks.flatMap(left) })) };
  };
  return {
    found: [
      ...plans.map(({ found, folder }) => (folder === '.' ? found : `${found} in ${folder}`)),
      ...needs.servers.map(({ kind }) => kind),
    ],
    async settle(hooks) {
      if (bar.length === 0) return { leftOut: [] };
      const whole = await sift(
        equipped,
        bar.map(({ source }) => source),
        hooks,
      );
      const parts = 'untried' in whole ? [] : whole.failing.flatMap(({ check }) => check.source.parts ?? []);
      const last = 'untried' in whole || parts.length === 0 ? whole : await sift(whole.kept, parts, hooks);
      if ('untried' in last) {
        // It may be a linter that could not be installed, and that must not stop the tests.
        write(plans, { untried });
        return { leftOut: [], untried: last.untried };
      }
      const failing = [...new Set([whole, last].flatMap((each) => ('failing' in each ? each.failing : [])))];
      write(last.kept.filter(isNeeded), { failing: failing.map(({ check }) => check) });
      return { leftOut: failing.map(({ check, output }) => ({ run: check.run, output })) };
    },
  };
}

/** The root's packages may serve the checks of a project below it. */
function isNeeded({ folder, checks, language }: FoundPlan, _: number, plans: FoundPlan[]): boolean {
  return (
    checks.length > 0 ||
    (folder === '.' && plans.some((other) => other.language === language && other.checks.length > 0))
  );
}

function withTools(plan: FoundPlan): FoundPlan {
  const { install, path = [] } = plan.toolsFor?.(plan.checks.flatMap(({ lints }) => lints ?? [])) ?? {};
  if (!install) return plan;
  const { run = [], inputs = install.inputs, outputs = [], hosts } = plan.install ?? {};
  return {
    ...plan,
    install: { run: [...run, ...install.run], inputs, outputs: [...outputs, ...install.outputs], hosts },
    path: [...(plan.path ?? []), ...path],
  };
}
