// Temporal's SDK and the S3 client are larger than all of Assay, so only those who use a cluster install them.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { homePath } from '../kernel/home.ts';
import { AssayError, errorCode } from '../util/errors.ts';
import { shellWord } from '../util/shell.ts';

interface Packages {
  '@aws-sdk/client-s3': typeof import('@aws-sdk/client-s3');
  '@temporalio/activity': typeof import('@temporalio/activity');
  '@temporalio/client': typeof import('@temporalio/client');
  '@temporalio/envconfig': typeof import('@temporalio/envconfig');
  '@temporalio/worker': typeof import('@temporalio/worker');
}

/** Those that the tests run with. */
export const VERSIONS: Record<keyof Packages, string> = {
  '@aws-sdk/client-s3': '3.1200.0',
  '@temporalio/activity': '1.28.0',
  '@temporalio/client': '1.28.0',
  '@temporalio/envconfig': '1.24.0',
  '@temporalio/worker': '1.28.0',
};

export function load<Name extends keyof Packages>(name: Name): Packages[Name] {
  const folder = homePath('cache', 'cluster');
  try {
    return createRequire(join(folder, 'package.json'))(name);
  } catch (cause) {
    if (errorCode(cause) !== 'MODULE_NOT_FOUND') throw cause;
    const all = Object.entries(VERSIONS).map((pair) => pair.join('@'));
    throw new AssayError('cluster-packages', "A cluster needs Temporal's SDK, which is not installed.", {
      hint: `Run: npm install --ignore-scripts --prefix ${shellWord(folder)} ${all.join(' ')}`,
      cause,
    });
  }
}
