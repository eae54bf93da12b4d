import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../../kernel/digest.ts';
import { CLUTTER } from '../../kernel/tree.ts';
import { findEntries } from '../../sandbox/left.ts';
import { orElse } from '../../util/errors.ts';
import type { AgentEvent } from '../agent.ts';

export const LOOP_REPEATS = 6;
const REMEMBERED_ACTIONS = 1000;
const EDITS = /^(Edit|MultiEdit|Write|NotebookEdit) /;
/** These ask whether something has happened yet, so the same answer again is no fault. */
const POLLS = /\b(sleep|wait|pgrep|kill -0|grep -q\w*|test -[defs]|localhost|127\.0\.0\.1)\b|\[ -[defs] /;

/**
 * Takes each event, and returns the command once it loops: it has failed in the same way again and again, while the
 * agent did nothing new, waited for nothing and changed no file in `work`.
 */
export function watchForLoop(work: string): (event: AgentEvent) => string | undefined {
  const done = new Set<string>();
  const running = new Map<string | undefined, string>();
  const failures = new Map<string, { output: string; count: number; since: number }>();
  return (event) => {
    if (event.kind === 'action') {
      if (running.size >= REMEMBERED_ACTIONS) running.clear();
      if (done.size >= REMEMBERED_ACTIONS) done.clear();
      const action = sha256(event.text);
      if (!done.has(action) || EDITS.test(event.text) || POLLS.test(event.text)) failures.clear();
      done.add(action);
      if (event.call) running.set(event.call, event.text);
    }
    const command = event.kind === 'output' && running.get(event.call);
    if (!command) return undefined;
    running.delete(event.call);
    // Times, ports and process ids differ from run to run.
    const output = event.text.replace(/[\d.]+/g, '');
    const before = failures.get(command);
    const streak = before?.output === output ? before : { output, count: 0, since: Date.now() };
    failures.delete(command);
    if (!event.failed) return undefined;
    if (++streak.count < LOOP_REPEATS) return void failures.set(command, streak);
    return hasChanged(work, streak.since) ? undefined : command;
  };
}

/** Tools keep their caches in clutter and in dot folders. */
function hasChanged(work: string, since: number): boolean {
  let isChanged = false;
  findEntries(work, (path, entry) => {
    if (entry.isDirectory()) return isChanged || CLUTTER.has(entry.name) || entry.name.startsWith('.');
    // A change time has fractions of a millisecond, and `since` has none.
    isChanged ||= orElse(() => Math.floor(lstatSync(join(work, path)).ctimeMs) > since, false);
    return false;
  });
  return isChanged;
}
