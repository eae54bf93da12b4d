import type { Digest } from '../kernel/digest.ts';
import type { TreeId } from '../kernel/git/repository.ts';
import type { Policy } from '../kernel/policy/policy.ts';
import type { Project } from '../kernel/project.ts';
import type { Store } from '../kernel/store.ts';
import type { Tree } from '../kernel/tree.ts';
import type { TrustedPolicy } from '../kernel/trust/trusted.ts';
import type { Mount } from '../sandbox/grant.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { AgentRun, Launch, Sighting, Usage } from './agent.ts';
import type { KeptFiles } from './lane/files.ts';
import type { LaneWork } from './lane/strays.ts';
import type { Charge } from './oversight/spend.ts';

export const OUTBOX = '/outbox';
export const GIVE_UP_FILE = 'give-up.txt';
export const DISPUTE_FILE = 'dispute.txt';
export const MESSAGE_FILE = 'commit.txt';
export const EXAM_FILE = 'exam.json';
export const QUESTION_FILE = 'question.txt';
export const PLAN_FILE = 'plan.toml';
/** Nothing else is read from the outbox. */
export const OUTBOX_FILES = [GIVE_UP_FILE, DISPUTE_FILE, MESSAGE_FILE, EXAM_FILE, QUESTION_FILE, PLAN_FILE] as const;

/** Plain JSON, with content named by digest, so that another machine could work on it. */
export interface Assignment extends Pick<Launch, 'brief' | 'env' | 'programs' | 'network'> {
  agent: string;
  /** The lane gets it as ASSAY_ROLE. A reviewer and a planner only read: none of their files are kept. */
  role: 'worker' | 'examiner' | 'reviewer' | 'planner';
  /** What the person asked for, where the brief holds more. */
  prompt?: string;
  /** A git tree, which comes back as `work`, or stored files, of which those that `keep` names come back as `kept`. */
  start: Tree & ({ git?: undefined } | { files?: undefined });
  /** Where `start` holds earlier work: the tree without it, which the lane has as the commit before. */
  parent?: TreeId;
  keep?: { globs: string[]; maxBytes: number };
  /** A lane with a name outlives a crash, and stays until the caller has recorded the proposal and removes it. */
  lane?: string;
  limits: Policy['limits'];
  /** What its task has used of those so far. */
  spent?: Usage;
  charge: Charge;
}

export interface Proposal extends AgentRun {
  work?: LaneWork;
  kept?: KeptFiles;
  outbox: { [name in (typeof OUTBOX_FILES)[number]]?: string };
  transcript?: Digest;
  sightings: Sighting[];
}

export type LaneHooks = Required<Pick<Launch, 'signal' | 'onEvent'>>;

/** What watches over a lane, where the log is. */
export interface Oversight extends Partial<LaneHooks> {
  project: Project;
  /** Lanes that run side by side draw on one budget. */
  isBudgetSpent?(): boolean;
}

export type ProposeContext = Oversight & LaneContext;

/** What a lane needs of the machine that it runs on. */
export interface LaneContext {
  project: Project;
  policy: TrustedPolicy;
  sandbox: Sandbox;
  /** Holds what an assignment and its proposal name by digest, git trees aside. */
  store: Store;
  /** Beside the agent's own credentials, what is taken out of all that it says. */
  secrets?: string[];
  /** Mounts the dependency folders into the work. What is written to them goes to `layers`. */
  dependencies?(layers: string): Mount[];
}
