import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { AssayError, diskFull, errorCode } from '../../util/errors.ts';

export interface GitOptions {
  input?: string | Uint8Array;
  env?: Record<string, string>;
  /** Exit codes that are answers rather than failures. */
  allow?: number[];
  /** For fetch and push: keeps the terminal, so that ssh and credential helpers can ask. */
  interactive?: boolean;
}

export interface GitResult {
  code: number;
  bytes: Buffer;
  /** Standard output without its last line end. */
  text: string;
  stderr: string;
}

// A hook may be a file of the tree that is landing, and must not run on the host. Background work must not outlive us.
const SETTINGS = ['core.hooksPath=/dev/null', 'core.fsmonitor=false', 'gc.auto=0', 'maintenance.auto=false'];
// The git child of a killed Assay may still be finishing its step.
const LOCK_WAITS = ['core.filesRefLockTimeout=5000', 'core.packedRefsTimeout=5000'];
// Set when Assay itself runs in a git hook; they would aim every call at that hook's repository.
const INHERITED =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|PREFIX|NAMESPACE|\w+_PATHSPECS)$/;

export function startGit(cwd: string, args: string[], options: GitOptions): ChildProcessWithoutNullStreams {
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !INHERITED.test(name)));
  const settings = [...SETTINGS, ...LOCK_WAITS].flatMap((setting) => ['-c', setting]);
  const env = { ...inherited, LC_ALL: 'C', GIT_NO_REPLACE_OBJECTS: '1', GIT_LITERAL_PATHSPECS: '1', ...options.env };
  // In a group of its own, git finishes its step on Ctrl-C instead of leaving a half-moved checkout.
  return spawn('git', ['-C', cwd, ...settings, ...args], { env, detached: !options.interactive });
}

export function runGit(cwd: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const child = startGit(cwd, args, options);
  const out: Buffer[] = [];
  const err: Buffer[] = [];
  child.stdout.on('data', (chunk: Buffer) => out.push(chunk));
  child.stderr.on('data', (chunk: Buffer) => err.push(chunk));
  // Git may exit without reading its input; its exit code tells why.
  child.stdin.on('error', () => {}).end(options.input);

  return new Promise((resolve, reject) => {
    child.on('error', (error) => reject(startFailure(error)));
    child.on('close', (code) => {
      const stderr = Buffer.concat(err).toString().trim();
      if (code === null || (code !== 0 && !options.allow?.includes(code))) return reject(gitFailure(args, stderr));
      const bytes = Buffer.concat(out);
      resolve({
        code,
        bytes,
        stderr,
        get text() {
          return bytes.toString().replace(/\n$/, '');
        },
      });
    });
  });
}

/** Splits the output of a command that was given -z. */
export function splitRecords({ bytes }: GitResult): string[] {
  return bytes.toString().split('\0').slice(0, -1);
}

export function startFailure(error: Error): Error {
  if (errorCode(error) !== 'ENOENT') return error;
  return new AssayError('git-missing', 'git is not installed.', { hint: 'Install git 2.32 or newer.' });
}

export function gitFailure(args: string[], stderr: string): AssayError {
  if (/No space left on device|Out of diskspace|Disk quota exceeded/.test(stderr)) return diskFull(stderr);
  const command = args.find((arg) => /^[a-z][a-z-]*$/.test(arg));
  return new AssayError('git-failed', `git ${command} failed: ${stderr}`);
}
