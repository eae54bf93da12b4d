// A sandbox gives way to the user's own programs. Either call fails for one that has ended already.

import { writeFileSync } from 'node:fs';
import { getPriority, setPriority } from 'node:os';
import { orElse } from '../../util/errors.ts';

/** A third of an ordinary share. With less, a busy machine would run honest checks out of time. */
const NICENESS = 5;
const NICEST = 19;

export function lowerPriority(pid: number | undefined): void {
  if (pid) orElse(() => setPriority(pid, Math.min(NICEST, getPriority() + NICENESS)));
}

/** Where Linux shares the processor between sessions first, niceness counts only within one. */
export function lowerSessionPriority(pid: number): void {
  // Not every kernel has this, and it takes ten such writes a second.
  orElse(() => writeFileSync(`/proc/${pid}/autogroup`, `${NICENESS}`));
}
