/** What a list of the build's, such as CMakeLists.txt, gained in order to name new files. */
export interface Entry {
  /** Its place in the list's new form, with the space before it. */
  start: number;
  end: number;
  /** Where it goes in the old form. */
  at: number;
  /** The word for each of the files that it serves. */
  words: Record<string, string>;
}

/** Finds those for `files`, in their order, and only such as need no person. `path` is the list's own. */
export type EntryFinder = (
  before: string,
  after: string,
  around: { path: string; files: string[]; has(path: string): boolean },
) => Entry[];
