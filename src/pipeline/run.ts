import { workingPolicy } from '../kernel/policy/working.ts';
import type { Project } from '../kernel/project.ts';
import { sweepScratch } from '../kernel/scratch.ts';
import { type TrustedPolicy, trusted } from '../kernel/trust/trusted.ts';
import { openSandbox } from '../sandbox/open.ts';
import { recordRun, type StoredRun } from './history.ts';
import { withCheckpoints } from './last-runs.ts';
import { findPackages } from './packages/installed.ts';
import { makePlan } from './plan/make.ts';
import { perform, type RunSetup } from './run/perform.ts';
import type { WriteEvent, WriteJournal } from './run/secret-writes.ts';
import type { RunOptions } from './run/state.ts';
import type { Transcript } from './run/trace.ts';
import { asksForRepair } from './syntax/ast.ts';

export type PipelineRun = StoredRun & Transcript;

/**
 * Runs a pipeline in either form, signs the result and records it. It resolves even when nodes fail.
 * It throws InvalidPipeline for a source that cannot start, and AssayError where a secret or the sandbox is missing.
 */
export async function runPipeline(project: Project, source: string, options: RunOptions): Promise<PipelineRun> {
  const policy = workingPolicy(project.root);
  const plan = await makePlan(source, options);
  const steps = plan.stages.flatMap((stage) => stage.steps);
  // Both are settled now, and not once the nodes before them have had their effects.
  if (steps.some(asksForRepair) && options.repair === undefined) trusted(project, policy);
  const asksModel = steps.some(({ code, blocker }) => code.language === 'MODEL' && !blocker);
  const askModel = asksModel ? await modelOf(project, trusted(project, policy)) : undefined;
  // A run that was killed may have left secrets in its nodes' scratch space.
  await sweepScratch();
  const setup: RunSetup = {
    policy,
    root: project.root,
    stateDir: project.stateDir,
    memo: project.memo,
    journal: journalIn(project),
    repair: async (...failed) => (await import('./repair/repair.ts')).repair(project, ...failed),
    askModel,
    findPackages,
    openSandbox: () => openSandbox(project, policy),
  };
  const performance = await withCheckpoints(project, options, (open) =>
    perform(plan, { ...setup, openCheckpoints: open }, options),
  );
  const { json, log, values, secretAddresses } = performance;
  return { json, log, values, secretAddresses, source: performance.source, receipt: recordRun(project, performance) };
}

async function modelOf(project: Project, policy: TrustedPolicy): Promise<RunSetup['askModel']> {
  const model = (await import('../agents/model.ts')).requireModel(project, policy);
  const { askModel } = await import('./model.ts');
  return (call, signal) => askModel(model, call, signal);
}

function journalIn(project: Project): WriteJournal {
  let seq = 0;
  return {
    append: (event) => project.log.append(event),
    unread() {
      const { log } = project;
      if (!log.latest('pipeline.secret-write-began')) return [];
      const head = log.head();
      const events = [...log.events<WriteEvent>(seq, ['pipeline.secret-write-'])];
      seq = Math.max(head.seq, events.at(-1)?.seq ?? 0);
      return events;
    },
    lockPath: (name) => project.lockPath(name),
  };
}
