import type { Analysis } from '../effects/effects.ts';
import type { Fault } from '../fault.ts';
import type { Level } from '../levels.ts';
import type { Node } from '../syntax/ast.ts';
import type { Source } from '../syntax/source.ts';
import type { JsonText } from '../value.ts';

/** Where a name's value comes from. Every name is resolved before anything runs. */
export type Origin =
  | { kind: 'constant'; json: JsonText }
  | { kind: 'secret'; variable: string; at: number }
  /** Stands for a secret that only the proxy holds. */
  | { kind: 'placeholder'; variable: string }
  /** Its result, or the elements that failed in a map. */
  | { kind: 'node'; id: string; part?: 'failed' }
  | { kind: 'item' }
  | { kind: 'failures' }
  /** The node's own result, in its assertions. */
  | { kind: 'result' };

export interface Tags {
  intent: string;
  level: Level;
  /** The registry has the intent. */
  registered: boolean;
  intentWarnings: string[];
  /** How often it runs again after a failure. */
  retries: number;
}

export interface Bindings {
  /** What its guest is given, by name. */
  given: Map<string, Origin>;
  /** What its condition and assertions read. */
  names: Map<string, Origin>;
  over?: Origin;
  /** The ids of the nodes that it reads from. */
  needs: string[];
}

/** What a node's sandbox holds, beside its inputs and scratch space. */
export interface NodeAccess {
  files: 'none' | 'read' | 'write';
  network: boolean;
}

/** Why a node may not start. */
export interface Blocker {
  code: 'above-threshold' | 'cannot-run' | 'effects-exceed-tag' | 'leak';
  message: string;
  hint?: string;
}

export interface Step extends Node, Tags, Bindings {
  analysis: Analysis;
  /** The public hosts that its code or its root's ::CTX names. */
  hosts: string[];
  access: NodeAccess;
  /** The --env variables that its code names. */
  variables: string[];
  /** The same, of those that it gets only a placeholder for. */
  placeholders: string[];
  /** It takes a secret, whatever is released when it runs. */
  holdsSecret?: boolean;
  blocker?: Blocker;
}

export interface Stage {
  /** In source order, handlers included. */
  steps: Step[];
}

export interface Plan {
  source: Source;
  /** One for each root. */
  stages: Stage[];
  /** Each address and key, with what holds it at the end. */
  ledger: Map<string, Origin>;
  /** Every ::CTX entry that reads a variable. */
  secrets: Extract<Origin, { kind: 'secret' }>[];
  threshold: Level;
  /** Warnings, and errors that stop only their own node. */
  faults: Fault[];
}

export interface PlanOptions {
  /** How the source is named in messages. */
  file?: string;
  /** The highest level that may run. The default is 2. */
  threshold?: Level;
  /** Blocks a node whose code needs more than its tag. */
  verifyEffects?: boolean;
  /** Values for ::CTX constants, by key or address: an object, or its JSON text. Each takes its constant's type. */
  inputs?: Record<string, unknown> | string;
  /** The same, as typed on a command line. These win. */
  set?: Record<string, string>;
  /** Lists a module's operations, and throws where there is no such module. Without it, calls are not checked. */
  operationsOf?(module: string): Promise<string[]>;
  /** `strict` accepts only the registry's intents, and `off` does not consult it. */
  registry?: 'strict' | 'off';
  /** Looks for syntax errors in every body. A run leaves that to the guests. */
  proofread?: boolean;
  /**
   * The only variables that "ENV:NAME" may read. They also go, as secrets, to the guests that name them.
   * With `NAME@HOST`, both get a placeholder, which the proxy swaps for the value on requests to that host.
   */
  env?: string[];
}
