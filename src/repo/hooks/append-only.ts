// The pre-commit guard: an exported log in the repository may only grow.

import type { Repository } from '../../kernel/git/repository.ts';
import { splitRecords } from '../../kernel/git/run.ts';
import { changesIn, type GitEntry, readBlobs, readFileAt } from '../../kernel/git/trees.ts';
import { GENESIS, verifyChain } from '../../kernel/log/chain.ts';
import { type Reason, refusal } from '../../kernel/reason.ts';

/** A log is known by its content, whatever its file is called. */
const EVENT = /^\ufeff?\s*\{"v":\d+,"seq":\d+,"time":"[^"]+","prev":"[0-9a-f]{64}"/;
const FIRST_EVENT = `,"prev":"${GENESIS}"`;
const FILES_AT_ONCE = 100;

interface Staged {
  path: string;
  /** A side's lines, if it starts with an event. */
  before?: string[];
  after?: string[];
  isDeleted: boolean;
}

/** `index` is the file that the commit will be made from. With `git commit -a` or paths, it is not the usual one. */
export async function guardLogs(repository: Repository, index: string | undefined): Promise<Reason[]> {
  const staged = await stagedLogs(repository, index);
  const arrivals = staged.filter(({ before, after }) => after && !isWholeLog(before));
  const homes = arrivals.length > 0 ? await committedLines(repository) : new Map<string, string>();
  return staged.flatMap(({ path, before, after, isDeleted }) => {
    if (before && isWholeLog(before)) return checkGrowth(path, before, after, isDeleted);
    const copied = after?.findIndex((line) => homes.has(line)) ?? -1;
    const home = homes.get(after?.[copied] ?? '');
    const what = `is a line of the log ${home}, which may not be renamed or copied`;
    if (home) return refuseAt('log-copied', path, copied + 1, what);
    if (!after || !isWholeLog(after)) return [];
    for (const line of after) homes.set(line, path);
    return checkChain(path, after);
  });
}

function isWholeLog(lines: string[] | undefined): boolean {
  return lines?.[0]?.includes(FIRST_EVENT) ?? false;
}

function checkGrowth(path: string, before: string[], after: string[] | undefined, isDeleted: boolean): Reason[] {
  if (isDeleted)
    return refuseAt('log-deleted', path, undefined, 'is an exported log, which may not be deleted or renamed');
  const changed = before.findIndex((line, index) => line !== after?.[index]);
  if (changed >= 0)
    return refuseAt('log-rewritten', path, changed + 1, 'was changed or removed, and a log may only grow');
  return after && after.length > before.length ? checkChain(path, after) : [];
}

function checkChain(path: string, lines: string[]): Reason[] {
  const chain = verifyChain(lines);
  return chain.valid ? [] : refuseAt('log-rewritten', path, chain.line, `does not continue the log: ${chain.problem}`);
}

function refuseAt(code: string, file: string, line: number | undefined, what: string): Reason[] {
  const message = `${file}${line ? `:${line}` : ''} ${what}.`;
  return [refusal(code, message, { where: { file, line } })];
}

function linesOf(bytes: Buffer | undefined): string[] | undefined {
  if (!bytes || !EVENT.test(bytes.toString('utf8', 0, 200))) return undefined;
  return new TextDecoder().decode(bytes).trimEnd().split(/\r?\n/);
}

async function stagedLogs(repository: Repository, index: string | undefined): Promise<Staged[]> {
  const head = (await repository.findCommit('HEAD')) ?? (await repository.git(['mktree'])).text;
  const ask = ['diff-index', '--cached', '-z', '--no-renames', head, '--'];
  const changes = changesIn(await repository.git(ask, { env: index ? { GIT_INDEX_FILE: index } : {} }));
  const fileIn = (side?: GitEntry) => (side?.mode === 'file' || side?.mode === 'executable' ? side.id : undefined);
  const staged: Staged[] = [];
  while (changes.length > 0) {
    const some = changes.splice(0, FILES_AT_ONCE);
    const ids = some.flatMap(({ before, after }) => [before, after].map(fileIn));
    const contentOf = await readBlobs(repository, ids);
    for (const change of some) {
      const [before, after] = [change.before, change.after].map((side) => linesOf(contentOf(fileIn(side))));
      if (before || after) staged.push({ path: change.path, before, after, isDeleted: !change.after });
    }
  }
  return staged;
}

/** Each line of each log in HEAD, with the path of its log. */
async function committedLines(repository: Repository): Promise<Map<string, string>> {
  const homes = new Map<string, string>();
  const head = await repository.findCommit('HEAD');
  if (!head) return homes;
  const found = await repository.git(['grep', '-l', '-z', '-F', '-e', FIRST_EVENT, head, '--'], { allow: [1] });
  for (const path of splitRecords(found).map((name) => name.slice(head.length + 1))) {
    for (const line of linesOf(await readFileAt(repository, head, path)) ?? []) homes.set(line, path);
  }
  return homes;
}
