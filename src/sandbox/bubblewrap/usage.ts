import { readdirSync, readFileSync } from 'node:fs';
import type { Usage } from '../supervise.ts';

// Pages of mapped files are left out: the system can take them back.
const RESIDENT = /^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)/gm;
const FAIR_SHARE = /^(?:Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+)/gm;

/** Reads the sandbox's own /proc, through its first process. */
export function usageOf(firstPid: number, memoryMb: number): Usage {
  const proc = `/proc/${firstPid}/root/proc`;
  const pids = unlessGone(() => readdirSync(proc), []).filter((name) => /^\d+$/.test(name));
  const resident = pids.map((pid) => bytesIn(`${proc}/${pid}/status`, RESIDENT));
  if (sum(resident) <= memoryMb * 2 ** 20) return { memoryBytes: sum(resident), processes: pids.length };
  // The quick count has a page once for each process that shares it, as forked workers do. The exact one is slow.
  const shares = pids.map((pid) => {
    return bytesIn(`${proc}/${pid}/smaps_rollup`, FAIR_SHARE) || bytesIn(`${proc}/${pid}/status`, RESIDENT);
  });
  return { memoryBytes: sum(shares), processes: pids.length };
}

function bytesIn(file: string, fields: RegExp): number {
  const text = unlessGone(() => readFileSync(file, 'latin1'), '');
  return 1024 * sum([...text.matchAll(fields)].map(([, kilobytes]) => Number(kilobytes)));
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

function unlessGone<T>(read: () => T, nothing: T): T {
  try {
    return read();
  } catch {
    return nothing;
  }
}
