import type { Repository } from '../../kernel/git/repository.ts';
import type { GitOptions, GitResult } from '../../kernel/git/run.ts';
import { AssayError } from '../../util/errors.ts';

export type Transfer = Pick<GitOptions, 'interactive'>;

// A connection that has gone quiet would otherwise hold a wave for ever.
const GIVE_UP = ['-c', 'http.lowSpeedLimit=1', '-c', 'http.lowSpeedTime=120'];

/** Only a remote that the user has set up counts, so that a policy cannot give an address of its own. */
export async function remoteUrl(repository: Repository, remote: string): Promise<string> {
  const { code, text } = await repository.git(['remote', 'get-url', '--', remote], { allow: [2, 128] });
  if (code === 0) return text;
  throw new AssayError('no-remote', `This repository has no remote named "${remote}".`, {
    hint: '`git remote -v` lists the remotes, and `git remote add` adds one.',
  });
}

/** The remote's refs that match the pattern, each with its object. */
export async function listRefs(
  repository: Repository,
  remote: string,
  pattern: string,
  transfer?: Transfer,
): Promise<Map<string, string>> {
  const { text } = await talk(repository, remote, ['ls-remote', '--', remote, pattern], transfer);
  return new Map([...text.matchAll(/^(\w+)\t(.+)$/gm)].map(([, id = '', ref = '']) => [ref, id]));
}

/** Writes the refs that the refspecs name, and no others. */
export async function fetchRefs(
  repository: Repository,
  remote: string,
  refspecs: string[],
  transfer?: Transfer,
): Promise<void> {
  const only = ['--no-tags', '--no-prune', '--no-recurse-submodules', '--no-write-fetch-head', '--refmap='];
  await talk(repository, remote, ['fetch', '--quiet', ...only, '--', remote, ...refspecs], transfer);
}

/**
 * Returns why the remote refused, if it did.
 * A lease, `REF:COMMIT`, overwrites that ref only while it is at that commit; with no commit, only while it is absent.
 */
export async function pushRefs(
  repository: Repository,
  remote: string,
  refspecs: string[],
  { lease, ...transfer }: Transfer & { lease?: string } = {},
): Promise<string | undefined> {
  const flags = ['--no-follow-tags', '--recurse-submodules=no', ...(lease ? [`--force-with-lease=${lease}`] : [])];
  const args = ['push', '--porcelain', ...flags, '--', remote, ...refspecs];
  const { code, text, stderr } = await talk(repository, remote, args, { ...transfer, allow: [1] });
  if (code === 0) return undefined;
  const refusal = /^!\t.*\t(.*)$/m.exec(text)?.[1];
  if (!refusal) throw unreachable(remote, stderr);
  return [refusal, ...[...stderr.matchAll(/^remote: +(\S.*?) *$/gm)].map(([, line]) => line)].join(' ');
}

async function talk(repository: Repository, remote: string, args: string[], options?: GitOptions): Promise<GitResult> {
  const env = { ...(await repository.identity()), ...(!options?.interactive && { GIT_TERMINAL_PROMPT: '0' }) };
  return repository.git([...GIVE_UP, ...args], { ...options, env }).catch((error) => {
    throw error instanceof AssayError && error.code === 'git-failed' ? unreachable(remote, error.message) : error;
  });
}

function unreachable(remote: string, complaint: string): AssayError {
  // An address may hold a token, and this message may be logged.
  const said = complaint.replace(/\/\/[^/\s]*@/g, '//').replace(/\s+/g, ' ');
  return new AssayError('remote-failed', `The remote ${remote} could not be used: ${said}`, {
    hint: `Check that \`git fetch ${remote}\` works without asking for a password.`,
  });
}
