import type { Digest } from '../../kernel/digest.ts';
import type { Memo } from '../../kernel/memo.ts';
import type { Policy } from '../../kernel/policy/policy.ts';
import type { ProxyTrust } from '../../sandbox/egress/trust.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import type { Slots } from '../../util/slots.ts';
import type { NodeEvent, NodeStatus, RepairEntry, ValidationResult } from '../document.ts';
import type { Fault } from '../fault.ts';
import type { Frame, GuestFailure, GuestOutcome } from '../guests/guest.ts';
import type { GuestPool } from '../guests/pool.ts';
import type { Origin, Plan, PlanOptions, Step } from '../plan/plan.ts';
import type { Contract, NodeLanguage } from '../syntax/ast.ts';
import type { JsonText, RunValue } from '../value.ts';
import type { Checkpoints } from './checkpoints.ts';
import type { WorkingFolder } from './folder.ts';
import type { Clearance, SecretFiles } from './secret-files.ts';
import type { Secrets } from './secrets.ts';

/** Answers `::EXEC<MODULE>`. `target` is `name.op`. */
export type ModuleCaller = (target: string, input: unknown, signal: AbortSignal) => Promise<unknown>;

/** What a repairer is shown. It holds no secret, and nothing computed from one. */
export interface RepairRequest {
  node: string;
  intent: string;
  language: NodeLanguage;
  /** The code in the file. */
  code: string;
  /** What was wrong with it. */
  failure: string;
  /** The start of each input's JSON, by address. */
  inputs: Record<string, string>;
  /** Every proposal so far, with why it was refused. */
  rejected: { code: string; reason: string }[];
  /** All of the above, with the node's contract, in words for a model. */
  prompt: string;
  signal: AbortSignal;
}

/** Returns a new body for the node, or undefined if it has none to offer. */
export type RepairHandler = (request: RepairRequest) => Promise<string | undefined> | string | undefined;

export interface RunOptions extends PlanOptions {
  /** What L1 nodes read and L2 nodes write. The default is the project's root; with `null` it is an empty folder. */
  folder?: string | null;
  /** Where secrets are read from. The default is this process's variables. */
  environment?: Record<string, string | undefined>;
  /** Hosts that nodes from L1 up may reach, loopback and private ones included: `name`, `name:port` or `*.suffix`. */
  allowHosts?: string[];
  cache?: boolean;
  /** Reuses what the last run of `file` completed. Where it is not set at all, this run cannot be resumed either. */
  resume?: boolean;
  /** For each node, or each element of a map. */
  timeoutSeconds?: number;
  memoryMb?: number;
  diskMb?: number;
  maxParallel?: number;
  /** Answers RETRY in place of the model. With `false`, nothing is repaired. */
  repair?: RepairHandler | false;
  /** The agent that answers RETRY in place of the model. */
  agent?: string;
  callModule?: ModuleCaller;
  /** When it aborts, the run rejects with its reason, and is not recorded. */
  signal?: AbortSignal;
  onNode?(event: NodeEvent): void;
  /** Called before any node starts. */
  onWarning?(fault: Fault): void;
}

/** Why a node has no value. It holds no secret, and no place in the file, so a handler may read it. */
export interface NodeError extends Pick<GuestFailure, 'message' | 'advice'> {
  hint?: string;
  /** An offset into the source. */
  at?: number;
  frames?: Frame[];
}

/** What only a map gives. */
interface ElementReport {
  /** The results of the assertions in ::EACH. */
  each?: ValidationResult[];
  /** The list for ::FAILED. */
  failed?: JsonText;
}

/** What some code gave, before it is held to the node's contract. */
export type Produced = GuestOutcome &
  ElementReport & {
    /** For a failure that is no EXEC_ERROR, with its offset into the source. */
    status?: NodeStatus;
    at?: number;
    /** No further try could help. */
    isFinal?: boolean;
    /** What a model said. It is empty for a whole map of answers. */
    answer?: string;
  };

/** A result as it is stored. */
export type Completed = { json: JsonText; printed: string } & ElementReport;

export interface RefusedAnswer {
  answer: string;
  why: string;
}

/** Runs a node's code once, for an element if it is a map. */
export type Invoke = (item: JsonText, refused: RefusedAnswer[]) => Promise<Produced>;

export interface ModelCall {
  task: string;
  inputs: [name: string, json: JsonText][];
  contract?: Contract;
  refused: RefusedAnswer[];
}

/** What running some code for a node came to. */
export interface CodeOutcome {
  status: NodeStatus;
  /** Present where code returned, even if the value was then refused. */
  value?: RunValue;
  error?: NodeError;
  validations?: ValidationResult[];
  printed?: string;
  /** The elements that failed, in a map that went on without them. */
  failed?: RunValue;
  cached?: true;
  resumed?: true;
  released?: string;
}

export interface NodeResult extends CodeOutcome {
  intent: string;
  commitment: Digest;
  milliseconds: number;
  /** How often it, or its elements, ran again. */
  retried: number;
  lineage?: string;
  /** Why its values are secret. */
  taint?: string;
  /** For a node that a failure kept from running, the node that failed. */
  cause?: string;
  repairs?: RepairEntry[];
  beforeRepair?: CodeOutcome;
}

/** `code` is what ran, where a repair took the place of the node's own. */
export type Settled = CodeOutcome & Pick<NodeResult, 'cause' | 'repairs' | 'beforeRepair'> & { code?: string };

/** A node, with all that it reads. */
export interface ReadyNode {
  step: Step;
  /** What its guest is given, less the map's item. */
  given: Map<string, RunValue>;
  /** What its condition and assertions read, less its own result. */
  read: Map<string, RunValue>;
  list?: RunValue;
  /** Why all that it computes is secret. */
  taint?: string;
  /** Files to keep from it, beside those that no node sees. */
  hide: string[];
  /** Set where it sees files, and none of them was secret when it started. */
  clearance?: Clearance;
  /** Set in a run that keeps checkpoints. */
  identity?: Digest;
  retried: number;
}

/** What the project has installed for one language. `target` is where a sandbox has it. */
export interface Installed {
  folders: { source: string; target: string }[];
  /** The interpreter that they were installed for. */
  program?: string;
}

export interface Packages extends Record<'PYTHON' | 'JS', Installed> {
  /** The folders that hold them, or say which Python runs. */
  paths: string[];
  /** For a cache key. Undefined where one of `imports` may give another result each time. */
  identity(language: 'PYTHON' | 'JS', imports: string[], interpreter: string): Promise<unknown[] | undefined>;
}

/** Asks for new code for a node whose own has failed. */
export type Repair = (run: RunState, ready: ReadyNode, first: CodeOutcome) => Promise<Settled>;

export interface RunState {
  id: string;
  plan: Plan;
  options: RunOptions;
  memo: Memo;
  /** Without it, no agent or model is asked. */
  repair?: Repair;
  askModel?(call: ModelCall, signal: AbortSignal): Promise<Produced>;
  checkpoints?: Checkpoints;
  /** Names the nodes of the earlier roots that could write files, and completed. */
  earlierWrites?: Digest;
  packages?: Packages;
  policy: Policy;
  sandbox(): Promise<Sandbox>;
  guests: GuestPool;
  folder: WorkingFolder;
  secrets: Secrets;
  secretFiles: SecretFiles;
  /** Set where the proxy swaps a secret. */
  trust?: ProxyTrust;
  /** One for each guest that may run at once. */
  slots: Slots;
  signal: AbortSignal;
  abort(reason: unknown): void;
  results: Map<string, NodeResult>;
  constants: Map<Origin, RunValue>;
  /** Of the results so far. */
  bytes: number;
}
