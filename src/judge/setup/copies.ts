import type { Digest } from '../../kernel/digest.ts';

/** The files that `[setup] copy` names, as the user's checkout has them. They are mounted as setup's outputs are. */
export interface Copies {
  folder: string;
  outputs: string[];
  digest?: Digest;
  /** Their values, less those that the base holds too. */
  secrets: string[];
}
