// A worker's half of one job. It runs the very functions that a wave on one machine does, and signs what they gave.
import type { Assignment, Proposal } from '../../agents/assignment.ts';
import { openAgent } from '../../agents/open.ts';
import { oversee } from '../../agents/oversight/oversee.ts';
import { addUsage, NO_USAGE } from '../../agents/usage.ts';
import type { JudgeContext } from '../../judge/verdict.ts';
import { judgeContext } from '../../judging/context.ts';
import type { Digest } from '../../kernel/digest.ts';
import type { CommitId, TreeId } from '../../kernel/git/repository.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import type { SigningKey } from '../../kernel/receipts/keys.ts';
import type { Stored } from '../../kernel/store.ts';
import { type TrustedPolicy, trustedPolicyAt } from '../../kernel/trust/trusted.ts';
import { VERSION } from '../../kernel/version.ts';
import { thisMachine } from '../../tasks/site.ts';
import { ranToAnEnd } from '../../tasks/task.ts';
import { AssayError, errorCode } from '../../util/errors.ts';
import type { Blobs } from '../blobs.ts';
import { sendParcel } from '../parcels.ts';
import type { RemoteJob, Reply, Request, Runs, WorkerFacts } from '../protocol.ts';
import { sealReply } from '../signed.ts';
import { inMirror, requireFit } from './fitness.ts';
import { withoutLeaks } from './leaks.ts';
import type { Mirrors } from './mirrors.ts';
import type { Reporter } from './reporter.ts';
import { sharingRuns } from './runs.ts';

export interface Host {
  facts: WorkerFacts;
  key: SigningKey;
  blobs: Blobs;
  mirrors: Mirrors;
  stopping: AbortSignal;
  onNotice(text: string): void;
}

interface OpenedMirror {
  mirror: Project;
  policy: TrustedPolicy;
  context: JudgeContext;
}

/** `trees` are the new ones that the result names. */
type Done = Pick<Reply, 'result' | 'runs'> & { trees: TreeId[] };

/** Resolves with the digest of the signed reply. */
export async function serve(digest: Digest, host: Host, reporter: Reporter, signal: AbortSignal): Promise<Digest> {
  const { blobs } = host;
  signal.throwIfAborted();
  const request = await requestAt(blobs, digest);
  const { job } = request;
  // Temporal may have missed that another worker finished it.
  const finished = `finished/${digest}`;
  const earlier = job.kind === 'lane' && (await blobs.read(finished));
  if (earlier) return String(earlier) as Digest;

  const mirror = await host.mirrors.filledFor(request);
  const { result, runs, trees } = await inMirror(mirror, request, async () => {
    const { policy, sandbox } = await requireFit(mirror, request, host.key);
    reporter.start();
    const own = judgeContext(mirror, sandbox, { signal, onStep: (step) => reporter.step(step) });
    const context = { ...own, policyAt: (commit: CommitId) => trustedPolicyAt(mirror, commit, policy) };
    const place = { mirror, policy, context };
    return job.kind === 'lane' ? work(job, place, reporter, host) : judge(job, place, request, host);
  });

  const repository = requireRepository(mirror);
  const known = await repository.treeOf(job.base);
  const [parcel, files, progress] = await Promise.all([
    trees.length > 0 ? sendParcel(repository, blobs, { trees, known }) : undefined,
    blobs.send(mirror.store, result, async (one) =>
      request.files.includes(one) ? one : blobs.put(mirror.store.get(one)),
    ),
    reporter.last(),
  ]);
  const reply: Reply = { worker: host.facts.name, result, parcel, files, runs, progress };
  const sealed = await blobs.put(sealReply(host.key, digest, reply));
  if (job.kind === 'lane' && ranToAnEnd(result as Proposal)) {
    await blobs.write(finished, sealed);
    host.onNotice(`Finished ${describe(job.assignment)}.`);
  }
  return sealed;
}

async function requestAt(blobs: Blobs, digest: Stored<Request>): Promise<Request> {
  const request = await blobs.getJson(digest).catch((error) => {
    throw errorCode(error) === 'blob-missing' ? new AssayError('no-request', error.message, error) : error;
  });
  if (request.assay === VERSION) return request;
  throw new AssayError('other-version', `The wave runs Assay ${request.assay}, and this worker ${VERSION}.`, {
    hint: 'Install the same version on every machine.',
  });
}

async function work(
  { base, assignment }: { base: CommitId; assignment: Assignment },
  { mirror, policy, context }: OpenedMirror,
  reporter: Reporter,
  { onNotice }: Host,
): Promise<Done> {
  const { agent, limits, start } = assignment;
  const { credentials } = openAgent(policy, agent);
  onNotice(`Started ${describe(assignment)}.`);
  // The wave keeps the name and the budgets. Here only a halt of this machine counts.
  const here = { ...assignment, lane: undefined, spent: addUsage(assignment.spent ?? NO_USAGE, reporter.spentBefore) };
  const proposal = await oversee({ project: mirror, limits, signal: context.signal }, (signal) =>
    thisMachine(mirror, policy, context).work(base, here, { signal, onEvent: (event) => reporter.event(event) }),
  );
  const secrets = [...credentials(), ...(await context.copiesFor(base, policy.setup.copy)).secrets];
  const safe = start.git && (await withoutLeaks(context.repository, start.git, proposal.work, secrets));
  const trees = safe ? [safe.taken, ...safe.aside].map(({ tree }) => tree) : [];
  return { result: { ...proposal, work: safe } satisfies Proposal, trees };
}

function describe({ agent, role, charge }: Assignment): string {
  return `${role === 'worker' ? agent : `the ${role}`} on task ${'task' in charge ? charge.task : ''}`;
}

async function judge(
  { kind, question, agents }: Exclude<RemoteJob, { kind: 'lane' }>,
  { mirror, policy, context }: OpenedMirror,
  request: Request,
  { blobs, facts }: Host,
): Promise<Done> {
  const given: Runs = Object.assign({}, ...(await Promise.all(request.runs.map((runs) => blobs.getJson(runs)))));
  const used: Runs = {};
  const cache = sharingRuns(context.cache, facts.labels, given, used, kind === 'baseline');
  const result = await thisMachine(mirror, policy, { ...context, cache }).ask(kind, question, agents);
  const runs = Object.keys(used).length > 0 ? await blobs.putJson(used) : undefined;
  return { result, runs, trees: 'tree' in result ? [result.tree] : [] };
}
