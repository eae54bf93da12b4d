// A sandbox gives way to the user's own programs. Either call fails for one that has ended already.
import { writeFileSync } from 'node:fs';
import { getPriority, setPriority } from 'node:os';

/** A third of an ordinary share. With less, a busy machine would run honest checks out of time. */
const NICENESS = 5;
const NICEST = 19;

export function lowerPriority(pid: number | undefined): void {
  try {
    if (pid) setPriority(pid, Math.min(NICEST, getPriority() + NICENESS));
  } catch {
    // Whoever started it reports why it ended.
  }
}

/** Where Linux shares the processor between sessions first, niceness counts only within one. */
export function lowerSessionPriority(pid: number): void {
  try {
    writeFileSync(`/proc/${pid}/autogroup`, `${NICENESS}`);
  } catch {
    // Not every kernel has this, and it takes ten such writes a second.
  }
}
