import type { Stored } from '../../kernel/store.ts';
import type { Files, StoredFile } from '../../kernel/tree.ts';

/** All that decides what a correct implementation is. Its digest is the contract id. */
export interface Contract {
  format: 1;
  manifest: StoredFile;
  interface: Files;
  tests: Files;
  conformance: Files;
  toolchain: Files;
  /** By their paths inside the held-out folder. */
  heldout: Files;
}

/** One implementation. Its digest is the artifact id. */
export interface Artifact {
  format: 1;
  files: Files;
}

/** What the ledger relates, and all that a judge needs to be told. */
export interface ModulePair {
  contract: Stored<Contract>;
  artifact: Stored<Artifact>;
}

/** An edge along which a module may call. Without `from`, any of its operations may. `to` is a node, or node.operation. */
export interface CallEdge {
  from?: string;
  to: string;
}

/** A module with all that it may call. It is judged with these, and answers live calls with the same. */
export interface Linked extends ModulePair {
  calls?: Stored<Calls>;
}

export interface Calls {
  edges: CallEdge[];
  callees: Record<string, Linked>;
}
