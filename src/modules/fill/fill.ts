import type { Usage } from '../../agents/agent.ts';
import { attempt } from '../../agents/attempts.ts';
import { openAgent } from '../../agents/open.ts';
import { obstacleTo } from '../../agents/oversight/oversee.ts';
import { sha256 } from '../../kernel/digest.ts';
import { workingPolicy } from '../../kernel/policy/working.ts';
import { errorReason, refusal } from '../../kernel/reason.ts';
import { trusted } from '../../kernel/trust/trusted.ts';
import { AssayError } from '../../util/errors.ts';
import { allEnded } from '../../util/slots.ts';
import { currentModule } from '../inspect.ts';
import { type Checkout, digestsIn, writeArtifact, writtenByAssay } from '../ledger/checkout.ts';
import { Ledger, type LedgerEntry } from '../ledger/ledger.ts';
import { type ArtifactId, artifactId, type ContractId, contractId } from '../names.ts';
import { implToolchainPath } from '../read/claims.ts';
import { storeSnapshot } from '../read/snapshot.ts';
import { type ModuleReason, reasonOf } from '../reason.ts';
import { Environments } from '../run/environments.ts';
import { needsOf } from '../run/runtime.ts';
import { requireRunner } from '../run/tests.ts';
import { judgeOnce } from '../verify/admit.ts';
import type { Workspace } from '../workspace.ts';
import { briefFor, type Draft, draftModule, type FillRequest } from './lane.ts';

const DEFAULT_ATTEMPTS = 4;

export interface FillOptions {
  agent?: string;
  /** The most agent runs in all. */
  attempts?: number;
  /** How many run side by side. By default half of them, so that the rest can be told what went wrong. */
  parallel?: number;
  signal?: AbortSignal;
  onAttempt?(attempt: FillAttempt): void;
}

export interface FillAttempt {
  number: number;
  verdict: 'admitted' | 'refused' | 'error';
  artifact: ArtifactId | null;
  lines?: number;
  reasons: ModuleReason[];
  usage: Usage;
}

export interface Fill {
  name: string;
  contract: ContractId;
  agent: string;
  /** In the order in which they finished. */
  attempts: FillAttempt[];
  /** The shortest that passed. It is live, unless another is pinned. */
  chosen: (Checkout & { live: boolean }) | null;
}

type FillJob = FillRequest & { workspace: Workspace; name: string; environments: Environments };

interface JudgedDraft {
  outcome: FillAttempt['verdict'];
  reasons: ModuleReason[];
  entry?: LedgerEntry;
}

/** Has agents write a module. Once one attempt passes no more start, and those that are running finish. */
export async function fill(workspace: Workspace, name: string, options: FillOptions): Promise<Fill> {
  const { project } = workspace;
  const { attempts: budget = DEFAULT_ATTEMPTS, signal } = options;
  const policy = trusted(project, workingPolicy(project.root));
  const agent = options.agent ?? policy.agent;
  const obstacle = obstacleTo({ project, limits: policy.limits, agent });
  if (obstacle) throw obstacle;
  const { sources, snapshot } = await currentModule(workspace, name);
  openAgent(policy, agent);
  const environments = new Environments(project, policy);
  // Fails now, before any agent is paid, if nothing could judge its work.
  await requireRunner(snapshot, await environments.for(needsOf(snapshot)), signal);
  const request = { sources, snapshot, agent, project, policy, sandbox: await environments.sandbox(), signal };
  const job: FillJob = { ...request, workspace, name, environments };

  const attempts: FillAttempt[] = [];
  const admitted: LedgerEntry[] = [];
  let started = 0;
  const next = async () => {
    if (started >= budget || attempts.some(({ verdict }) => verdict !== 'refused')) return undefined;
    if (obstacleTo({ project, limits: policy.limits, agent })) return undefined;
    const number = ++started;
    const refusals = attempts.map(({ reasons }) => reasons);
    return { number, ...(await draftModule(request, briefFor(snapshot, refusals))) };
  };
  const judge = async ({ number, ...proposal }: Draft & { number: number }) => {
    const judgement = await judgeProposal(proposal, job);
    const { outcome: verdict, reasons, entry } = judgement;
    const { usage, model } = proposal;
    const about = { workspace: workspace.path, name, agent, model };
    project.log.append({ type: 'module.attempted', ...about, outcome: verdict, judged: entry?.seq });
    const artifact = entry ? artifactId(entry.artifact) : null;
    const done = { number, verdict, artifact, lines: entry?.lines, reasons, usage };
    attempts.push(done);
    if (entry?.outcome === 'admitted') admitted.push(entry);
    options.onAttempt?.(done);
    return judgement;
  };
  const width = Math.min(budget, options.parallel ?? Math.min(policy.limits.lanes, Math.ceil(budget / 2)));
  const lanes = Array.from({ length: width }, () => attempt(next, judge, { attempts: budget, signal }));
  await allEnded(lanes).finally(() => signal?.throwIfAborted());

  const [best] = admitted.sort((a, b) => a.lines - b.lines);
  const chosen = best ? await adopt(best, job) : null;
  return { name, contract: contractId(snapshot.ids.contract), agent, attempts, chosen };
}

async function judgeProposal({ ending, reading }: Draft, job: FillJob): Promise<JudgedDraft> {
  const { workspace, name, agent, environments, signal } = job;
  const { store } = workspace.project;
  signal?.throwIfAborted();
  if ('message' in ending) return { outcome: 'error', reasons: [errorReason(`agent-${ending.kind}`, ending.message)] };
  if ('faults' in reading) return { outcome: 'refused', reasons: reading.faults };
  if (reading.unbuilt) {
    const message = `No file matches ${reading.manifest.impl.files.join(', ')}.`;
    return { outcome: 'refused', reasons: [refusal('no-implementation', message)] };
  }
  try {
    const context = { workspace, environment: await environments.for(needsOf(reading)), signal };
    const entry = await judgeOnce({ name, ...storeSnapshot(store, reading), agent }, context);
    return { outcome: entry.outcome, reasons: store.getJson(entry.verdict).reasons, entry };
  } catch (error) {
    signal?.throwIfAborted();
    // The module's own toolchain was found before, so a missing one is a language that the agent chose.
    const outcome = error instanceof AssayError && error.code === 'no-toolchain' ? 'refused' : 'error';
    return { outcome, reasons: [reasonOf(error, { outcome })] };
  }
}

async function adopt(entry: LedgerEntry, { workspace, sources, snapshot }: FillJob): Promise<Fill['chosen']> {
  const ledger = new Ledger(workspace);
  const live = ledger.makeLive(entry).admission === entry.seq;
  // Outside a repository, having been built stands for being committed.
  const built = workspace.project.repository ? [] : ledger.entries(entry.name).filter(({ agent }) => !agent);
  const spare = new Set([...writtenByAssay(workspace, entry.name), ...digestsIn(workspace, built)]);
  // Only its language and entry change, and in a module with no code they were yet to be chosen.
  const toolchain = snapshot.unbuilt && sources.files.get(implToolchainPath(snapshot.manifest) ?? '');
  if (toolchain) spare.add(sha256(toolchain.bytes));
  return { ...(await writeArtifact(workspace, entry.name, entry.artifact, spare)), live };
}
