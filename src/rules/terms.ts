import type { Files } from '../kernel/tree.ts';

/** Something in a lane that could not be made part of its snapshot. */
export interface Omission {
  path: string;
  why: 'nested-repository' | 'oversized' | 'unreadable' | 'unstorable';
  /** Why git could not store it, in words that complete "PATH …". */
  problem?: string;
}

/** What a change is held to, beside the base's policy. */
export interface Terms {
  omitted?: Omission[];
  /** The task's own visible tests, as their author wrote them. */
  tests: Files;
  /** Empty means anywhere. */
  owns: string[];
  mayEdit: string[];
  proof: 'red-green' | 'unchanged' | 'none';
}
