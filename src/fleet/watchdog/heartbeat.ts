import { spawn } from 'node:child_process';
import { rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { haltOf } from '../../agents/oversight/halt.ts';
import { homePath } from '../../kernel/home.ts';
import { readJsonIfPresent, readLineIfPresent, writeAtomically } from '../../util/files.ts';
import { isLocked } from '../../util/locks.ts';

const MISSED_BEATS = 3;

/** What a watchdog that is meant to keep running leaves behind. A clean stop removes it. */
export interface WatchdogRecord {
  pid: number;
  seconds: number;
  /** When it last set out on a cycle, by the calendar and by a clock that stops while the machine sleeps. */
  started: string;
  startedAwake: number;
}

export interface WatchdogState {
  state: 'off' | 'alive' | 'stale';
  /** When a cycle last finished. */
  heartbeat?: string;
}

const heartbeatPath = () => homePath('state', 'watchdog', 'heartbeat');
const recordPath = () => homePath('state', 'watchdog', 'duty.json');
export const watchdogLockPath = () => homePath('state', 'watchdog', 'lock');

export function beat(): void {
  writeAtomically(heartbeatPath(), `${new Date().toISOString()}\n`);
}

export function markRunning(seconds: number, pid = process.pid): void {
  const record: WatchdogRecord = { pid, seconds, started: new Date().toISOString(), startedAwake: secondsAwake() };
  writeAtomically(recordPath(), JSON.stringify(record));
}

export function markStopped(): void {
  rmSync(recordPath(), { force: true });
}

export function watchdogState(): WatchdogState {
  const heartbeat = readLineIfPresent(heartbeatPath());
  const record = readJsonIfPresent<WatchdogRecord>(recordPath());
  if (!record) return { state: 'off', heartbeat };
  const lastSign = Math.max(Date.parse(heartbeat ?? '') || 0, Date.parse(record.started));
  return { state: Date.now() - lastSign > MISSED_BEATS * record.seconds * 1000 ? 'stale' : 'alive', heartbeat };
}

/** Starts a watchdog in place of one whose heartbeat is stale, unless all is halted. `assay` is the command's own path. */
export function reviveWatchdog(assay: string): boolean {
  const record = readJsonIfPresent<WatchdogRecord>(recordPath());
  if (!record || watchdogState().state !== 'stale' || haltOf(undefined)) return false;
  const isHeld = isLocked(watchdogLockPath());
  if (isHeld && secondsAwake() - record.startedAwake < MISSED_BEATS * record.seconds) return false;
  // The lock is held, so the pid is still the watchdog's, and it hangs.
  if (isHeld) process.kill(record.pid, 'SIGKILL');
  const args = [assay, 'watchdog', '--interval', String(record.seconds)];
  const child = spawn(process.execPath, args, { cwd: homedir(), detached: true, stdio: 'ignore' });
  child.unref();
  markRunning(record.seconds, child.pid);
  return true;
}

function secondsAwake(): number {
  return process.hrtime()[0];
}
