import { readdirSync, readFileSync, statSync } from 'node:fs';
import { sum } from '../../util/collections.ts';
import { orElse } from '../../util/errors.ts';
import type { DiskUse } from '../disk.ts';
import type { ResourceUsage } from '../supervise.ts';

// Pages of mapped files are left out: the system can take them back.
const RESIDENT = /^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)/gm;
const FAIR_SHARE = /^(?:Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+)/gm;
const DELETED_MAPPING = /^(\w+)-(\w+) ...s \w+ \S+ (\d+) +(?!\/(?:memfd:|dev\/zero|SYSV)).* \(deleted\)$/gm;

/** Reads the sandbox's own /proc, through its first process. */
export function usageOf(firstPid: number, memoryMb: number): ResourceUsage {
  const { proc, pids } = processesOf(firstPid);
  const resident = pids.map((pid) => bytesIn(`${proc}/${pid}/status`, RESIDENT));
  if (sum(resident) <= memoryMb * 2 ** 20) return { memoryBytes: sum(resident), processes: pids.length };
  // The quick count has a page once for each process that shares it, as forked workers do. The exact one is slow.
  const shares = pids.map(
    (pid) => bytesIn(`${proc}/${pid}/smaps_rollup`, FAIR_SHARE) || bytesIn(`${proc}/${pid}/status`, RESIDENT),
  );
  return { memoryBytes: sum(shares), processes: pids.length };
}

/** The files that have no name and that its processes still hold, memfds among them. Of a mapped one only the span shows. */
export function deletedFilesOf(firstPid: number): DiskUse {
  const { proc, pids } = processesOf(firstPid);
  const [open, mapped] = [new Map<string, number>(), new Map<string, number>()];
  for (const pid of pids) {
    for (const fd of orElse(() => readdirSync(`${proc}/${pid}/fd`), [])) {
      const stat = orElse(() => statSync(`${proc}/${pid}/fd/${fd}`));
      if (stat?.isFile() && stat.nlink === 0) open.set(`${stat.dev}:${stat.ino}`, stat.blocks * 512);
    }
    const maps = orElse(() => readFileSync(`${proc}/${pid}/maps`, 'latin1'), '');
    for (const [, from, to, inode = ''] of maps.matchAll(DELETED_MAPPING)) {
      mapped.set(inode, Number(`0x${to}`) - Number(`0x${from}`));
    }
  }
  for (const file of open.keys()) mapped.delete(file.replace(/.*:/, ''));
  return { bytes: sum([...open.values()]), doubtful: sum([...mapped.values()]) };
}

function processesOf(firstPid: number): { proc: string; pids: string[] } {
  const proc = `/proc/${firstPid}/root/proc`;
  return { proc, pids: orElse(() => readdirSync(proc), []).filter((name) => /^\d+$/.test(name)) };
}

function bytesIn(file: string, fields: RegExp): number {
  const text = orElse(() => readFileSync(file, 'latin1'), '');
  return 1024 * sum([...text.matchAll(fields)].map(([, kilobytes]) => Number(kilobytes)));
}
