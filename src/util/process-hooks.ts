/** What only the owner of the process may do. The command fills these in. In a program that uses the library, they stay empty. */
export const processHooks: { beforeWasm?(): void; whenDone?(end: () => void): void; atExit?(tidy: () => void): void } =
  {};
