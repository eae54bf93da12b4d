import type { Usage } from '../../agents/agent.ts';
import { attempt } from '../../agents/attempts.ts';
import type { CommitId } from '../../kernel/git/repository.ts';
import type { Reason } from '../../kernel/reason.ts';
import { sum } from '../../util/collections.ts';
import { AssayError } from '../../util/errors.ts';
import { type FillAttempt, verdictOf } from '../fill/fill.ts';
import { type Draft, draft, faultOfDraft, type ModuleJob, openJob } from '../fill/lane.ts';
import { sizeOf } from '../inspect.ts';
import { type LedgerLine, lineOf } from '../ledger/history.ts';
import { Ledger } from '../ledger/ledger.ts';
import { type ArtifactId, artifactId, MODULES_FOLDER, shortId, WIRING_FILE } from '../names.ts';
import { type ModuleReason, reasonOf } from '../reason.ts';
import { hasEntry } from '../run/guest.ts';
import { record, runtimeFor } from '../verify/admit.ts';
import type { Workspace } from '../workspace.ts';
import { startOf, writeBranch } from './branch.ts';
import { splitBrief } from './brief.ts';
import { type JudgedSplit, judgeSplit } from './judge.ts';
import { readProposal, type SplitProposal } from './proposal.ts';

const DEFAULT_ATTEMPTS = 3;

export interface SplitOptions {
  agent?: string;
  attempts?: number;
  signal?: AbortSignal;
  onAttempt?(attempt: SplitAttempt): void;
}

export interface SplitAttempt {
  number: number;
  verdict: FillAttempt['verdict'];
  reasons: ModuleReason[];
  usage: Usage;
}

interface SplitEvidence {
  /** The artifact that the whole was compared with, and how many inputs each operation was sent. */
  reference: ArtifactId;
  inputs: Record<string, number>;
  /** The admissions of the children, and last of the parent. */
  modules: LedgerLine[];
}

export interface Split {
  name: string;
  agent: string;
  attempts: SplitAttempt[];
  accepted: (SplitEvidence & { branch: string; commit: CommitId; summary: string }) | null;
}

type Judgement = { reasons: ModuleReason[]; passed?: { proposal: SplitProposal; judged: JudgedSplit } };

/** Has an agent split a module. What passes becomes a branch for a person to merge, and nothing goes live. */
export async function split(workspace: Workspace, name: string, options: SplitOptions): Promise<Split> {
  const job = await openJob(workspace, name, options);
  await requireReference(job);
  const start = await startOf(workspace, job.sources.folder);
  const files = new Map([...job.sources.files].map(([path, file]) => [`${MODULES_FOLDER}/${name}/${path}`, file]));

  const attempts: SplitAttempt[] = [];
  const next = async (refused: { findings: Reason[] }[]) => {
    const brief = splitBrief(
      job,
      refused.map(({ findings }) => findings),
    );
    return job.obstacle() ? undefined : draft(job, files, [`${MODULES_FOLDER}/**`, WIRING_FILE], brief);
  };
  const judge = async (proposal: Draft) => {
    const judgement = await judgeDraft(proposal, job);
    const done = {
      number: attempts.length + 1,
      verdict: verdictOf(judgement.reasons),
      reasons: judgement.reasons,
      usage: proposal.usage,
    };
    attempts.push(done);
    options.onAttempt?.(done);
    return { ...judgement, outcome: done.verdict };
  };
  const made = await attempt(next, judge, { attempts: options.attempts ?? DEFAULT_ATTEMPTS, signal: options.signal });
  options.signal?.throwIfAborted();
  const passed = made.at(-1)?.judgement.passed;
  return {
    name,
    agent: job.agent,
    attempts,
    accepted: passed ? await accept(job, start, passed.proposal, passed.judged) : null,
  };
}

/** The folder's artifact is what a split must equal. It need not be live where nothing is, or where its size refuses it. */
async function requireReference({ name, snapshot, program }: ModuleJob): Promise<void> {
  if (snapshot.unbuilt || !hasEntry(snapshot)) {
    throw new AssayError('no-entry', `${name} has no ${snapshot.toolchain.entry} to split.`, { exitCode: 1 });
  }
  const live = new Ledger(program.workspace).live(name);
  if (!live || live.artifact === snapshot.ids.artifact || (await sizeOf(snapshot)).status === 'over') return;
  throw new AssayError('not-live', `${snapshot.folder} does not hold the live artifact of ${name}.`, {
    hint: `Run \`assay module build ${name}\` or \`assay module checkout ${name}\` first.`,
    exitCode: 1,
  });
}

async function judgeDraft(left: Draft, job: ModuleJob): Promise<Judgement> {
  if ('faults' in left) return { reasons: left.faults };
  let proposal: SplitProposal;
  try {
    proposal = readProposal(job, left.files);
  } catch (error) {
    return { reasons: [reasonOf(error)] };
  }
  try {
    const judged = await judgeSplit(job, proposal);
    return judged.reasons.length > 0 ? judged : { reasons: [], passed: { proposal, judged } };
  } catch (error) {
    return { reasons: [faultOfDraft(error, job.program.signal)] };
  }
}

/** The admissions are recorded, so the build after the merge is a hit. */
async function accept(
  job: ModuleJob,
  start: CommitId,
  proposal: SplitProposal,
  { parts, inputs }: JudgedSplit,
): Promise<Split['accepted']> {
  const { name, agent, program, snapshot } = job;
  const { workspace } = program;
  const modules: LedgerLine[] = [];
  for (const { verdict, ...part } of parts) {
    modules.push(
      lineOf(workspace, record({ ...part, agent }, verdict, workspace, await runtimeFor(part, program)), undefined),
    );
  }
  const evidence = { reference: artifactId(snapshot.ids.artifact), inputs, modules };
  const summary = summaryOf(evidence);
  const subject = `Split the module ${name} into ${proposal.children.map(({ node }) => node.name).join(', ')}`;
  const written = await writeBranch(workspace, start, snapshot, proposal, `${subject}\n\n${summary}\n`);
  const about = { workspace: workspace.path, name, agent, reference: snapshot.ids.artifact, inputs };
  workspace.project.log.append({
    type: 'module.split',
    ...about,
    ...written,
    admissions: modules.map(({ seq }) => seq),
  });
  return { ...evidence, ...written, summary };
}

function summaryOf({ reference, inputs, modules }: SplitEvidence): string {
  const admissions = modules.map(({ name, artifact, lines, receipt, evidence: { checks, heldout } }) => {
    const passed = `${sum(checks.map((check) => check.passed))} visible and ${heldout?.passed ?? 0} held-out`;
    return `${name} ${shortId(artifact)}. Lines: ${lines}. Tests passed: ${passed}. Receipt ${receipt?.slice(0, 12)}.`;
  });
  const counts = Object.entries(inputs).map(([op, count]) => `${op} ${count}`);
  return [
    ...admissions,
    `It answered as ${shortId(reference)} does on every generated input: ${counts.join(', ')}.`,
  ].join('\n');
}
