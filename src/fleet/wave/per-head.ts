import type { Project } from '../../kernel/project.ts';

/** For what follows from the log alone and reads the whole queue. A wave asks several times a second. */
export function oncePerHead<T>({ log }: Project, read: () => T): () => T {
  let last: { seq: number; answer: T } | undefined;
  return () => {
    const { seq } = log.head();
    if (last?.seq !== seq) last = { seq, answer: read() };
    return last.answer;
  };
}
