// Workers share the runs of checks, so that each need not measure every base for itself.
import { readFileSync, realpathSync } from 'node:fs';
import type { JudgeCache } from '../../judge/cache.ts';
import { type Digest, digestOf, sha256 } from '../../kernel/digest.ts';
import { stampOf } from '../../sandbox/tools.ts';
import { remembered } from '../../util/collections.ts';
import { findProgram } from '../../util/programs.ts';
import type { Runs } from '../protocol.ts';

const digests = new Map<string, string>();

/**
 * `given` runs count for this job only: the request vouches for them, and anyone could have written another request.
 * `used` gains each run that the job keeps, and with `all` each that it reads too.
 */
export function sharingRuns(cache: JudgeCache, labels: string[], given: Runs, used: Runs, all: boolean): JudgeCache {
  // A label marks a machine that differs, so a test which passes there may be skipped or fail on another.
  const shared = (key: Digest) => digestOf([key, [...labels].sort()]);
  const { memo } = cache;
  return {
    ...cache,
    memo: {
      folder: memo.folder,
      get: (key) => memo.get(key),
      // A score is worked out from runs, and so from those that were given.
      set: (key, value) => (Object.hasOwn(key as object, 'strength') ? undefined : memo.set(key, value)),
    },
    stampOf: stampByContent,
    runs: {
      get(key) {
        const run = given[shared(key)] ?? cache.runs.get(key);
        if (run && all) used[shared(key)] = run;
        return run;
      },
      set(key, run) {
        used[shared(key)] = run;
        if (!given[shared(key)]) cache.runs.set(key, run);
      },
    },
  };
}

/** The same on every machine that has the same program in the same place. */
function stampByContent(program: string): string | undefined {
  const [path, stamp] = [findProgram(program), stampOf(program)];
  return path && stamp && remembered(digests, stamp, () => `${realpathSync(path)} ${sha256(readFileSync(path))}`);
}
