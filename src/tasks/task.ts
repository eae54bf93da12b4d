import type { AgentEnding, Sighting, Usage } from '../agents/agent.ts';
import { addUsage, NO_USAGE, unpricedIn } from '../agents/usage.ts';
import type { Exam, Verdict } from '../judge/verdict.ts';
import type { Digest } from '../kernel/digest.ts';
import type { CommitId, TreeId } from '../kernel/git/repository.ts';
import type { Policy } from '../kernel/policy/policy.ts';
import type { Outcome, Reason } from '../kernel/reason.ts';
import type { CommitFacts } from '../kernel/receipts/commit.ts';
import type { Envelope } from '../kernel/receipts/envelope.ts';
import type { Stored } from '../kernel/store.ts';
import type { Files } from '../kernel/tree.ts';
import type { Omission } from '../rules/terms.ts';

export const TASK_STATES = [
  'queued',
  'running',
  'needs-answer',
  'needs-approval',
  'admitted',
  'landed',
  'failed',
  'cancelled',
  'reverted',
] as const;
export type TaskState = (typeof TASK_STATES)[number];

export interface TaskOptions {
  /** Absent means the policy's. */
  agent?: string;
  owns: string[];
  mayEdit: string[];
  after: string[];
  /** Higher goes first. */
  priority: number;
  proof: 'red-green' | 'unchanged';
  attempts: number;
  stages: boolean;
  review: boolean;
  /** Absent means as the policy and the agent have it. */
  exam?: boolean;
  /** The branch that it starts from and lands on. Absent means the target. */
  onto?: string;
  /** On a cluster, only workers with this label take it. */
  label?: string;
}

/** What an edit can take away, where no other value says "none". */
export const CLEARABLE = [
  'after',
  'owns',
  'mayEdit',
  'agent',
  'onto',
  'label',
  'tests',
  'heldout',
  'stages',
  'review',
  'exam',
] as const;
export type Clearable = (typeof CLEARABLE)[number];

/** A lane's files, as a commit on its base under refs/assay/tasks/. */
export interface Snapshot {
  commit: CommitId;
  tree: TreeId;
  omitted: Omission[];
  /** Other work that the agent left in its repository. It is kept, and not judged. */
  aside?: { name: string; commit: CommitId }[];
}

export interface HeldoutOrigin {
  /** Where the folder lay, if that is inside the repository. */
  folder?: string;
  /** Its files that the target had already, such as a helper. */
  shared: Digest[];
}

export interface LaneResult {
  ending: AgentEnding;
  snapshot?: Snapshot;
  model?: string;
  transcript?: Digest;
  claim?: Digest;
  /** The reason that the agent gave for giving up. */
  gaveUp?: Digest;
  /** Absent where no agent was watched. */
  sightings?: Stored<Sighting[]>;
  /** Why it holds a test of the exam to be wrong. */
  dispute?: Digest;
  /** What the agent must know before it can go on. */
  question?: string;
  /** The commit message that it proposed. */
  message?: Digest;
}

/** One lane of an examiner, with the exam that was kept, or the reasons why none was. */
export interface Examination extends Pick<LaneResult, 'model' | 'transcript' | 'claim'> {
  agent: string;
  exam?: Stored<Exam>;
  reasons?: Stored<Reason[]>;
}

/** Why the merge queue sent an admitted change back to a lane. */
export interface Return {
  /** `red`: it fails with what has landed since. `broken`: it fails on its own base, which spends an attempt. */
  cause: 'conflict' | 'red' | 'broken';
  paths: string[];
  reasons: Stored<Reason[]>;
}

/** docs/github.md says what each means. */
export type PullState =
  | 'pushing'
  | 'checking'
  | 'checks-failed'
  | 'held'
  | 'queued'
  | 'merging'
  | 'merged'
  | 'withdrawn'
  | 'taken-over'
  | 'closed';

/** One attempt's change, as one commit on the target. */
export interface Push {
  head: CommitId;
  base: CommitId;
  attempt: number;
  receipt: Stored<Envelope>;
}

/** What merging a head must produce, and what that commit's receipt will say. */
export interface MergePlan {
  parent: CommitId;
  tree: TreeId;
  facts: Stored<CommitFacts>;
}

/** A task's pull request. */
export interface Pull {
  branch: string;
  state: PullState;
  /** Each is logged before it is sent, so any other commit on the branch is a person's. */
  pushes: (Push & { time: string })[];
  number?: number;
  url?: string;
  /** One of Assay's own is set here only once its receipt is on the pull request. */
  head?: CommitId;
  plan?: MergePlan;
  /** The ids of the reviews that have amended the task. */
  heard?: number[];
}

/** One lane, and what became of its work. */
export interface Attempt {
  number: number;
  stage: 'spec' | 'impl';
  agent: string;
  base: CommitId;
  started: string;
  ended?: string;
  usage: Usage;
  /** No lane made its work: a person did, perhaps on `branch`, or asked for a change that is mechanical. */
  byHand?: { branch?: string };
  /** The earlier attempt whose work its lane began with, and that work on this base. */
  from?: { attempt: number; tree: TreeId };
  lane?: LaneResult;
  /** To its lane's question. */
  answer?: { text: string; by: string };
  /** The exam as it stood when the lane began. Absent for a lane that could see none of it. */
  exam?: Stored<Exam>;
  judged?: {
    outcome: Exclude<Outcome, 'error'>;
    verdict: Stored<Verdict>;
    codes: string[];
    fingerprint: Digest;
    /** It was refused only for visible tests that it could not see, which spends no attempt. */
    uncharged?: true;
  };
  /** Why it could not be run or judged. */
  error?: Stored<Reason[]>;
  approvedBy?: string;
  /** Its first verdict left tests to the merge queue, where one failed. */
  reopened?: true;
  returned?: Return;
}

export type TaskRole = 'worker' | 'examiner' | 'reviewer';

/** A lane that went to a cluster's worker, and whose end the log does not have yet. */
export interface SentLane {
  /** Tells whether a later wave is about to ask for this very lane. */
  key: string;
  request: Digest;
  label?: string;
  /** The commit whose keyring must hold the worker's key. */
  keysFrom: CommitId;
  /** What the log has of its cost. */
  usage: Usage;
}

export interface Task {
  id: string;
  prompt: string;
  options: TaskOptions;
  tests?: Stored<Files>;
  /** Only the digest: the files' names are held out too. */
  heldout?: Stored<Files>;
  heldoutOrigin?: HeldoutOrigin;
  /** The GitHub issue that the prompt came from. Anyone may have written it. */
  issue?: number;
  /** The branch that it was made for. Absent where no branch had a policy yet. */
  target?: string;
  /** The checklist item that the prompt came from. */
  item?: { text: string; heading?: string };
  /** The landed task that it amends, and all that was asked of that one. */
  follows?: { task: string; asked: string[] };
  /** The commit that it takes off the target. */
  reverts?: CommitId;
  state: TaskState;
  /** Why it is in this state, where the attempts do not say. */
  why?: string;
  added: string;
  /** When the state last changed. */
  since: string;
  attempts: Attempt[];
  /** How many attempts came before the last `retry` or `amend`. Limits count from there. */
  retriedAfter: number;
  /** Why this round goes on from the work of the one before. */
  goesOn?: 'amended' | 'cut-short';
  notes: string[];
  /** The number of the attempt whose tests the IMPL stage must pass. */
  spec?: number;
  exam?: Stored<Exam>;
  examinations?: Examination[];
  /** The examiner's and the reviewer's shares of what the attempts spent. */
  examUsage?: Usage;
  reviewUsage?: Usage;
  /** Its worker has been told of surviving mutants. */
  strengthened?: true;
  /** The wave that has its lane or is judging it. */
  wave?: string;
  sent?: Partial<Record<TaskRole, SentLane>>;
  /** Commits that the target was about to move to. After a crash, one of them may be on it. */
  landing: CommitId[];
  pull?: Pull;
  commit?: CommitId;
  /** What it had landed as, before a person took that off the target. */
  removed?: CommitId;
}

export function currentRound(task: Task): Attempt[] {
  return task.attempts.slice(task.retriedAfter);
}

export function attemptsSpent(task: Task): number {
  return currentRound(task).filter(
    ({ judged, returned }) => (judged?.outcome === 'refused' && !judged.uncharged) || returned?.cause === 'broken',
  ).length;
}

/** Of a task that was just refused or sent back. No agent takes over what a person handed in, unless they ask. */
export function outOfAttempts(task: Task): string | undefined {
  const { attempts } = task.options;
  if (task.attempts.at(-1)?.byHand) return 'It did not pass as it was handed in.';
  if (attemptsSpent(task) < attempts) return undefined;
  return attempts === 1 ? 'Its one attempt was refused.' : `All ${attempts} attempts were refused.`;
}

export function overBudget(task: Task, { limits }: Policy): string | undefined {
  const usage = usageOf(currentRound(task));
  if ((usage.usd ?? 0) >= limits.task_usd) return `Its budget of $${limits.task_usd} is spent.`;
  return unpricedIn(usage) >= limits.task_tokens ? `Its budget of ${limits.task_tokens} tokens is spent.` : undefined;
}

export function describeReturn({ cause, paths }: Pick<Return, 'cause' | 'paths'>): string {
  if (cause === 'conflict') return `It conflicts with the target in ${paths.join(', ')}.`;
  return cause === 'red'
    ? 'It passed alone, and fails on the present target.'
    : 'It fails when all of the tests run together.';
}

export function specOf(task: Task): Attempt | undefined {
  return task.attempts.find(({ number }) => number === task.spec);
}

/** A lane that Assay or the provider cut short is kept, but says nothing of what the agent could do. */
export function ranItsCourse(lane: LaneResult | undefined): lane is LaneResult & { snapshot: Snapshot } {
  return lane?.snapshot !== undefined && ranToAnEnd(lane);
}

export function ranToAnEnd({ ending }: Pick<LaneResult, 'ending'>): boolean {
  return ['finished', 'stalled', 'over-budget'].includes(ending.kind);
}

/** The role of the lane whose files are the attempt's work. */
export function ownRole({ stage }: Pick<Attempt, 'stage'>): TaskRole {
  return stage === 'spec' ? 'examiner' : 'worker';
}

/** Whether a dead wave left a lane on a worker that the task still has a use for. */
export function isOnCluster(task: Task): boolean {
  const last = currentRound(task).at(-1);
  // The answer to a question calls for a new attempt, and a new exam.
  return Boolean(last && (ranItsCourse(last.lane) ? task.sent && !last.lane.question : task.sent?.[ownRole(last)]));
}

export function reachedItsEnd({ ending }: Pick<LaneResult, 'ending'>): boolean {
  return ending.kind === 'finished' && !ending.unfinished;
}

export function usageOf(attempts: Attempt[]): Usage {
  return attempts.map(({ usage }) => usage).reduce(addUsage, NO_USAGE);
}

/** The prompt's first line, short enough for a commit's subject. */
export function titleOf({ prompt }: Pick<Task, 'prompt'>): string {
  const line = [
    ...(prompt.trim().split('\n', 1)[0] ?? '')
      .slice(0, 200)
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .trim(),
  ];
  return line.length > 72 ? `${line.slice(0, 71).join('')}…` : line.join('');
}
