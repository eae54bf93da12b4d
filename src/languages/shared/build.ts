/** How a check can start from what the base's build left, with a tool that then builds only what changed. */
export interface ReusedBuild {
  /** It serves the checks that have this runner. */
  runner: string;
  /** Globs for the folders to keep. No test result may be in them. */
  outputs: string[];
  /** The part of a check's command that starts the tests, and what builds them instead. */
  buildsOnly: [tests: RegExp, replacement: string];
  /** Whether the tool could miss this difference from the tree that was built. */
  misses?(difference: { path: string; kind: 'added' | 'changed' | 'removed' }, has: (path: string) => boolean): boolean;
}
