import type { Usage } from '../../agents/agent.ts';
import { attempt } from '../../agents/attempts.ts';
import { sha256 } from '../../kernel/digest.ts';
import { outcomeOf, refusal } from '../../kernel/reason.ts';
import { allEnded } from '../../util/slots.ts';
import { type Differences, differ } from '../compare/differ.ts';
import { type Checkout, digestsIn, writeArtifact, writtenByAssay } from '../ledger/checkout.ts';
import { Ledger, type LedgerEntry } from '../ledger/ledger.ts';
import { goLive, planLive } from '../ledger/lineup.ts';
import { offer } from '../ledger/offer.ts';
import { type ArtifactId, artifactId, type ContractId, contractId, MANIFEST_FILE } from '../names.ts';
import { globsOf, implToolchainPath } from '../read/claims.ts';
import { graft } from '../read/graft.ts';
import { storeSnapshot } from '../read/snapshot.ts';
import type { ModuleReason } from '../reason.ts';
import type { Workspace } from '../workspace.ts';
import { briefFor } from './brief.ts';
import { type Draft, draft, faultOfDraft, type ModuleJob, openJob } from './lane.ts';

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
  /** Where more than one passed: the inputs on which the contract's artifacts disagree. */
  differences?: Differences;
}

/** Has agents write a module. Once one attempt passes no more start, and those that are running finish. */
export async function fill(workspace: Workspace, name: string, options: FillOptions): Promise<Fill> {
  const { attempts: budget = DEFAULT_ATTEMPTS, signal } = options;
  const job = await openJob(workspace, name, options);
  const { agent, policy, sources, snapshot } = job;
  const shown = new Map([...sources.files].filter(([path]) => path !== MANIFEST_FILE));

  const attempts: FillAttempt[] = [];
  const admitted: LedgerEntry[] = [];
  let started = 0;
  const next = async () => {
    if (started >= budget || attempts.some(({ verdict }) => verdict !== 'refused') || job.obstacle()) return undefined;
    const number = ++started;
    const brief = briefFor(
      job,
      attempts.map(({ reasons }) => reasons),
    );
    return { number, ...(await draft(job, shown, globsOf(snapshot.manifest, 'impl'), brief)) };
  };
  const judge = async (proposal: Draft & { number: number }) => {
    const { reasons, entry } = await judgeDraft(proposal, job);
    const { number, usage, model } = proposal;
    const verdict = verdictOf(reasons);
    const about = { workspace: workspace.path, name, agent, model };
    workspace.project.log.append({ type: 'module.attempted', ...about, outcome: verdict, judged: entry?.seq });
    const artifact = entry ? artifactId(entry.artifact) : null;
    const done = { number, verdict, artifact, lines: entry?.lines, reasons, usage };
    attempts.push(done);
    if (entry && verdict === 'admitted') admitted.push(entry);
    options.onAttempt?.(done);
    return { outcome: verdict, reasons };
  };
  const width = Math.min(budget, options.parallel ?? Math.min(policy.limits.lanes, Math.ceil(budget / 2)));
  const lanes = Array.from({ length: width }, () => attempt(next, judge, { attempts: budget, signal }));
  await allEnded(lanes).finally(() => signal?.throwIfAborted());

  const [best] = admitted.sort((a, b) => a.lines - b.lines);
  const chosen = best ? await adopt(best, job) : null;
  const differences = admitted.length > 1 ? await differ(workspace, name, { signal }) : undefined;
  return { name, contract: contractId(snapshot.ids.contract), agent, attempts, chosen, differences };
}

/** No person is there to approve. */
export function verdictOf(reasons: ModuleReason[]): FillAttempt['verdict'] {
  const outcome = outcomeOf(reasons);
  return outcome === 'needs-approval' ? 'refused' : outcome;
}

async function judgeDraft(proposal: Draft, job: ModuleJob): Promise<{ reasons: ModuleReason[]; entry?: LedgerEntry }> {
  const { program, name, agent, sources, snapshot } = job;
  const reading = 'faults' in proposal ? proposal : graft(sources, snapshot.manifest, proposal.files);
  if ('faults' in reading) return { reasons: reading.faults };
  if (reading.unbuilt)
    return { reasons: [refusal('no-implementation', `No file matches ${reading.manifest.impl.files.join(', ')}.`)] };
  return offer(program, { name, agent, ...storeSnapshot(program.store, reading) }).catch((error) => ({
    reasons: [faultOfDraft(error, program.signal)],
  }));
}

async function adopt(entry: LedgerEntry, { program, sources, snapshot }: ModuleJob): Promise<Fill['chosen']> {
  const { workspace } = program;
  const live = goLive(program, await planLive(program, [entry])).get(entry.name)?.artifact === entry.artifact;
  // Outside a repository, having been built stands for being committed.
  const built = workspace.project.repository
    ? []
    : new Ledger(workspace).entries(entry.name).filter(({ agent }) => !agent);
  const spare = new Set([...writtenByAssay(workspace, entry.name), ...digestsIn(workspace, built)]);
  // Only its language and entry change, and in a module with no code they were yet to be chosen.
  const toolchain = snapshot.unbuilt && sources.files.get(implToolchainPath(snapshot.manifest) ?? '');
  if (toolchain) spare.add(sha256(toolchain.bytes));
  return { ...(await writeArtifact(workspace, entry.name, entry.artifact, spare)), live };
}
