// Starting a process costs far more than reading or writing an object, so one git stays and answers many requests.

import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { statSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { processHooks } from '../../util/process-hooks.ts';
import { gitFailure, startFailure, startGit } from './run.ts';

const IDLE_MS = 10_000;

/** One line, and then the object if the line announces one. */
export interface Answer {
  line: string;
  body?: Buffer;
}

const running = new Map<string, StandingGit>();

/** Asks a git command that answers each line of its input. Any number of requests may be under way. */
export function askBatch(gitDir: string, args: string[], requests: string[]): Promise<Answer[]> {
  if (requests.length === 0) return Promise.resolve([]);
  const key = [gitDir, ...args].join('\0');
  const packs = statSync(join(gitDir, 'objects/pack'), { bigint: true, throwIfNoEntry: false });
  const stamp = `${packs?.ino} ${packs?.ctimeNs}`;
  let batch = running.get(key);
  // Git would go on finding objects in a pack that garbage collection has deleted.
  if (batch?.stamp !== stamp) {
    batch?.retire();
    processHooks.whenDone?.(endBatches);
    batch = new StandingGit(key, stamp, gitDir, args);
    running.set(key, batch);
  }
  return batch.ask(requests);
}

/** Each would also end by itself when this process does. */
export function endBatches(gitDir?: string): void {
  for (const [key, batch] of running) if (!gitDir || key.startsWith(`${gitDir}\0`)) batch.retire();
}

class StandingGit {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #waiting: { count: number; answers: Answer[]; settle: (outcome: Answer[] | Error) => void }[] = [];
  /** The library sets no timer, so there it stays until its project is closed. */
  readonly #idle = processHooks.whenDone && setTimeout(() => this.retire(), IDLE_MS).unref();
  #unread: Buffer[] = [];
  /** How many more bytes the next answer needs, where that is known. */
  #lacking = 0;

  constructor(
    private readonly key: string,
    readonly stamp: string,
    gitDir: string,
    args: string[],
  ) {
    this.#child = startGit(gitDir, ['--bare', ...args], { env: { GIT_FLUSH: '1' } });
    let stderr = '';
    this.#child.on('error', (error) => this.#fail(startFailure(error)));
    this.#child.on('close', () => this.#fail(gitFailure(args, stderr.trim())));
    this.#child.stdin.on('error', () => {});
    this.#child.stderr.on('data', (chunk) => {
      stderr = (stderr + chunk).slice(-2000);
    });
    this.#child.stdout.on('data', (chunk: Buffer) => {
      this.#unread.push(chunk);
      this.#lacking -= chunk.length;
      if (this.#lacking <= 0) this.#read();
    });
  }

  ask(requests: string[]): Promise<Answer[]> {
    this.#idle?.refresh();
    return new Promise((resolve, reject) => {
      const settle = (outcome: Answer[] | Error) => (Array.isArray(outcome) ? resolve(outcome) : reject(outcome));
      this.#waiting.push({ count: requests.length, answers: [], settle });
      this.#hold('ref');
      this.#child.stdin.write(`${requests.join('\n')}\n`);
    });
  }

  /** It answers what it was asked, and exits. This process waits for that. */
  retire(): void {
    clearTimeout(this.#idle);
    if (running.get(this.key) === this) running.delete(this.key);
    this.#hold('ref');
    this.#child.stdin.end();
  }

  #read(): void {
    const bytes = Buffer.concat(this.#unread);
    let start = 0;
    for (let end = bytes.indexOf(10); end >= 0; end = bytes.indexOf(10, start)) {
      const line = bytes.toString('utf8', start, end);
      const size = /^[0-9a-f]+ \w+ (\d+)$/.exec(line)?.[1];
      const next = size ? end + Number(size) + 2 : end + 1;
      this.#lacking = next - bytes.length;
      if (this.#lacking > 0) break;
      this.#deliver({ line, body: size ? bytes.subarray(end + 1, next - 1) : undefined });
      start = next;
    }
    this.#unread = [bytes.subarray(start)];
  }

  #deliver(answer: Answer): void {
    const [first] = this.#waiting;
    if (!first || first.answers.push(answer) < first.count) return;
    this.#waiting.shift();
    if (this.#waiting.length === 0 && running.get(this.key) === this) this.#hold('unref');
    first.settle(first.answers);
  }

  #fail(error: Error): void {
    this.retire();
    for (const { settle } of this.#waiting.splice(0)) settle(error);
  }

  /** An idle git must not keep this process alive. */
  #hold(way: 'ref' | 'unref'): void {
    const { stdin, stdout, stderr } = this.#child;
    for (const handle of [this.#child, stdin as Socket, stdout as Socket, stderr as Socket]) handle[way]();
  }
}
