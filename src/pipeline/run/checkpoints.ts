import { closeSync, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { readIfPresent } from '../../util/files.ts';
import { parseJson } from '../../util/json.ts';

/**
 * What a run has completed, written down as it goes: one file of lines, each a key and its JSON.
 * A line that a kill cut short is no JSON, and counts for nothing.
 */
export class Checkpoints {
  readonly #earlier = new Map<string, Buffer>();
  readonly #file: number;

  constructor(path: string, resumes: boolean) {
    mkdirSync(dirname(path), { recursive: true });
    // Removed and not emptied, since a run that is still going may be writing to it.
    if (!resumes) rmSync(path, { force: true });
    const lines = readIfPresent(path) ?? Buffer.alloc(0);
    for (let from = 0, to = 0; to >= 0; from = to + 1) {
      to = lines.indexOf('\n', from);
      const line = lines.subarray(from, to < 0 ? undefined : to);
      const space = line.indexOf(' ');
      this.#earlier.set(line.toString('latin1', 0, space), line.subarray(space + 1));
    }
    this.#file = openSync(path, 'a', 0o600);
  }

  /** Only what was there when this run began. */
  get<T>(key: string): T | undefined {
    const line = this.#earlier.get(key);
    return line && (parseJson(line.toString()) as T | undefined);
  }

  set(key: string, value: object): void {
    writeFileSync(this.#file, `\n${key} ${JSON.stringify(value)}`);
  }

  close(): void {
    closeSync(this.#file);
  }
}
