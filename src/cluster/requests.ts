// A wave's half of one job: it sends all that the job needs, and takes in the reply once that has been checked.
import { randomUUID } from 'node:crypto';
import type { AgentEvent, Usage } from '../agents/agent.ts';
import { ownIgnoreRules } from '../agents/lane/ignore-rules.ts';
import type { Digest } from '../kernel/digest.ts';
import type { CommitId, TreeId } from '../kernel/git/repository.ts';
import type { Policy } from '../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../kernel/project.ts';
import { type Keyring, keyringAt } from '../kernel/receipts/keyring.ts';
import type { KeyId } from '../kernel/receipts/keys.ts';
import type { Stored } from '../kernel/store.ts';
import { VERSION } from '../kernel/version.ts';
import { errorCode } from '../util/errors.ts';
import { Recent } from '../util/recent.ts';
import type { Blobs } from './blobs.ts';
import type { Call, Calls } from './calls.ts';
import { unpack } from './parcels.ts';
import type { Events, Progress, ProjectFacts, RemoteJob, Reply, Request } from './protocol.ts';
import { Sender } from './sender.ts';
import { openReply } from './signed.ts';

/** The terms on which all of one task's jobs run. */
export interface RemoteSettings {
  policy: Policy;
  /** For a feature branch: the target's commit, which has the policy and the keyring. */
  policyFrom?: CommitId;
  label?: string;
}

export interface Listener extends Pick<Call, 'signal'> {
  onStep?(step: string): void;
  onEvent?(event: AgentEvent): void;
  onUsage?(total: Usage): void;
}

export class Requests {
  readonly sender: Sender;
  readonly #keyrings = new Recent<Keyring>(16);
  #facts: Promise<ProjectFacts> | undefined;

  constructor(
    private readonly project: Project,
    private readonly blobs: Blobs,
    private readonly calls: Calls,
  ) {
    this.sender = new Sender(project, blobs);
  }

  async write(
    job: RemoteJob,
    terms: RemoteSettings,
    trees: TreeId[],
    runs: Request['runs'] = [],
  ): Promise<Stored<Request>> {
    const { policy, policyFrom = job.base } = terms;
    const bases = [...new Set([policyFrom, job.base])].map((commit) => this.sender.base(commit, policy.setup.absent));
    const known = requireRepository(this.project).treeOf(job.base);
    this.#facts ??= factsOf(this.project);
    const [project, files, changes, ...parcels] = await Promise.all([
      this.#facts,
      this.sender.files(job),
      known.then((tree) => this.sender.trees(trees, tree)),
      ...bases,
    ]);
    const content = { parcels: [...parcels, ...changes], files, runs };
    return this.blobs.putJson({ assay: VERSION, nonce: randomUUID(), project, policyFrom, job, ...content });
  }

  /** `keysFrom` is the commit whose keyring must hold the worker's key. */
  async reply(
    call: Pick<Call, 'request' | 'queue' | 'label'>,
    keysFrom: CommitId,
    listener: Listener,
  ): Promise<Reply & { signer: KeyId }> {
    const repository = requireRepository(this.project);
    const onProgress = this.#relayTo(listener);
    try {
      const sealed = await this.blobs.get(await this.calls.make({ ...call, signal: listener.signal, onProgress }));
      const keyring = this.#keyrings.get(keysFrom, () => keyringAt(repository, keysFrom, keysFrom.slice(0, 8)));
      const { reply, signer } = openReply<Reply>(String(sealed), call.request, await keyring);
      if (reply.parcel) await unpack(repository, this.blobs, await this.blobs.getJson(reply.parcel));
      await this.blobs.receive(this.project.store, reply.files);
      // The whole transcript is among the files, so the live one may have a gap.
      await onProgress(reply.progress).catch(() => {});
      return { ...reply, signer };
    } catch (error) {
      if (errorCode(error)?.startsWith('blob-')) this.sender.forget();
      throw error;
    }
  }

  #relayTo({ onStep, onEvent, onUsage }: Listener): Call['onProgress'] {
    const seen = new Set<Digest | undefined>([undefined]);
    let last: Progress = {};
    return async (progress) => {
      const { step, usage } = progress;
      if (step && step !== last.step) onStep?.(step);
      if (usage && JSON.stringify(usage) !== JSON.stringify(last.usage)) onUsage?.(usage);
      last = progress;
      const fresh: [Digest, Events][] = [];
      for (let at = progress.events; at && !seen.has(at); at = fresh[0]?.[1].earlier)
        fresh.unshift([at, await this.blobs.getJson(at)]);
      for (const [digest, { events }] of fresh) {
        seen.add(digest);
        for (const event of events) onEvent?.(event);
      }
    };
  }
}

/** Old blobs may be deleted at any time, so a job that misses one is sent afresh, once. */
export function sendingAgainIfLost<T>(job: () => Promise<T>): Promise<T> {
  return job().catch((error) => {
    if (errorCode(error) !== 'blob-missing') throw error;
    return job();
  });
}

async function factsOf(project: Project): Promise<ProjectFacts> {
  const repository = requireRepository(project);
  const [rules, autocrlf] = await Promise.all([ownIgnoreRules(repository), repository.setting('core.autocrlf')]);
  const ignoreRules = rules.map((file) => new TextDecoder().decode(file)).join('\n');
  return { id: project.id, hash: repository.hash, ignoreRules, autocrlf };
}
