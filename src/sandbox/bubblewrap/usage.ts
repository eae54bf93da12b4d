import { readdirSync, readFileSync } from 'node:fs';
import type { Usage } from '../supervise.ts';

/** Reads the sandbox's own /proc, through its first process. */
export function usageOf(firstPid: number): Usage {
  const proc = `/proc/${firstPid}/root/proc`;
  const pids = unlessGone(() => readdirSync(proc), []).filter((name) => /^\d+$/.test(name));
  let kilobytes = 0;
  for (const pid of pids) {
    // Pages of mapped files are left out: the system can take them back.
    const status = unlessGone(() => readFileSync(`${proc}/${pid}/status`, 'latin1'), '');
    for (const [, size] of status.matchAll(/^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)/gm)) kilobytes += Number(size);
  }
  return { memoryBytes: kilobytes * 1024, processes: pids.length };
}

function unlessGone<T>(read: () => T, nothing: T): T {
  try {
    return read();
  } catch {
    return nothing;
  }
}
