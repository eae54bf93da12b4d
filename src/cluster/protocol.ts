// What a wave and a worker say to each other. A request and its reply are blobs, and Temporal carries their digests.
import type { AgentEvent, Usage } from '../agents/agent.ts';
import type { Assignment } from '../agents/assignment.ts';
import type { Question, QuestionKind } from '../judge/questions.ts';
import type { Run } from '../judge/run/results.ts';
import type { Digest } from '../kernel/digest.ts';
import type { CommitId, Repository } from '../kernel/git/repository.ts';
import type { Stored } from '../kernel/store.ts';
import type { Parcel } from './parcels.ts';

export const ACTIVITY = 'assay';
/** Each has its own queue and its own slots, so that a verdict never waits for a lane to end. */
export const QUEUES = ['lanes', 'judge'] as const;
/** The type of a failure that is this worker's own, so that another may take the job. */
export const DECLINED = 'declined';

export function queueName(queue: (typeof QUEUES)[number], label?: string): string {
  return ['assay', queue, label ?? []].flat().join('.');
}

export type RemoteJob = { base: CommitId } & (
  | { kind: 'lane'; assignment: Assignment }
  | { kind: QuestionKind; question: Question<QuestionKind>; agents: string[] }
);

/** Finished runs of checks, by the digest of all that each depends on. */
export type Runs = Record<string, Run>;

export interface Request {
  assay: string;
  /** Makes each request a new one, so that no old reply answers it. */
  nonce: string;
  project: ProjectFacts;
  /** The commit that has the policy and the keyring: the base, or for a feature branch the target. */
  policyFrom: CommitId;
  job: RemoteJob;
  parcels: Stored<Parcel>[];
  files: Digest[];
  /** From replies that the wave has accepted. */
  runs: Stored<Runs>[];
}

/** With the user's own git settings that decide what a lane's files become. */
export interface ProjectFacts {
  id: string;
  hash: Repository['hash'];
  ignoreRules: string;
  autocrlf?: string;
}

export interface Reply {
  worker: string;
  result: unknown;
  parcel?: Stored<Parcel>;
  files: Digest[];
  runs?: Stored<Runs>;
  progress: Progress;
}

/** What a heartbeat carries. */
export interface Progress {
  step?: string;
  /** These two are over all the workers that have had this request. */
  starts?: number;
  usage?: Usage;
  events?: Stored<Events>;
}

export interface Events {
  earlier?: Stored<Events>;
  events: AgentEvent[];
}

/** Why a worker has no reply. It admits nothing, so it is not signed. */
export interface Failure {
  code: string;
  message: string;
  hint?: string;
}

/** A worker gives Temporal this as its identity. */
export interface WorkerFacts {
  name: string;
  key: string;
  lanes: number;
  labels: string[];
}
