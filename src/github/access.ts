// Which repository, at which address, with which token. All three come from the user's own settings, never from a policy.

import { execFile } from 'node:child_process';
import { homedir } from 'node:os';
import { promisify } from 'node:util';
import type { Repository } from '../kernel/git/repository.ts';
import { remoteUrl } from '../repo/sync/remote.ts';
import { AssayError } from '../util/errors.ts';
import { timeLimit } from '../util/timers.ts';

const PUBLIC_API = 'https://api.github.com';
const PUBLIC_HOST = /^((www|ssh)\.)?github\.com$/i;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

export interface RepositoryAddress {
  api: string;
  owner: string;
  repo: string;
}

export type GitHubAccess = RepositoryAddress & { token: string };

export async function accessTo(repository: Repository, remote: string): Promise<GitHubAccess> {
  const address = addressOf(remote, await remoteUrl(repository, remote), process.env.GITHUB_API_URL);
  return { ...address, token: await tokenFor(address.api) };
}

/** A remote elsewhere than on github.com gets no token until the user names its API. */
export function addressOf(remote: string, url: string, namedApi: string | undefined): RepositoryAddress {
  // Git also takes `user@host:path`.
  const host = URL.parse(url)?.hostname || /^(?:[^@/]*@)?([^:/]+):/.exec(url)?.[1] || '';
  const [, owner, repo] = /[:/]([\w.-]+)\/([\w.-]+?)(?:\.git)?\/*$/.exec(url) ?? [];
  if (!owner || !repo) throw new AssayError('no-github', `The address of ${remote} does not end in OWNER/NAME.`);
  if (namedApi) return { api: requireSafe(namedApi), owner, repo };
  if (PUBLIC_HOST.test(host)) return { api: PUBLIC_API, owner, repo };
  throw new AssayError('no-github', `The remote ${remote} is not on github.com.`, {
    hint: `Set GITHUB_API_URL to its API, such as https://HOST/api/v3; for an ssh alias of github.com, to ${PUBLIC_API}.`,
  });
}

function requireSafe(api: string): string {
  const url = URL.parse(api);
  if (url?.protocol === 'https:' || (url?.protocol === 'http:' && LOOPBACK.test(url.hostname)))
    return url.origin + url.pathname.replace(/\/+$/, '');
  throw new AssayError('no-github', 'GITHUB_API_URL must start with https://, since your token is sent there.');
}

async function tokenFor(api: string): Promise<string> {
  const host = new URL(api).host.replace(/^api\.(?=github\.com$|.*\.ghe\.com$)/, '');
  // GH_TOKEN is github.com's, and whoever runs another host could use it there.
  const variable = host === 'github.com' ? 'GH_TOKEN' : 'GH_ENTERPRISE_TOKEN';
  const token = process.env[variable]?.trim() || (await askGh(host));
  // An HTTP library that refuses a header quotes it.
  if (/^[!-~]+$/.test(token)) return token;
  throw new AssayError('no-github-token', `There is no usable token for ${host}.`, {
    hint: `Set ${variable}, or run \`gh auth login --hostname ${host}\`.`,
  });
}

async function askGh(host: string): Promise<string> {
  // gh would answer with either of these for a host under ghe.com.
  const { GH_TOKEN, GITHUB_TOKEN, ...rest } = process.env;
  const env = host === 'github.com' ? process.env : rest;
  // Not in the checkout, where a relative PATH could find a program that an agent wrote.
  const options = { cwd: homedir(), env, signal: timeLimit(30) };
  return promisify(execFile)('gh', ['auth', 'token', '--hostname', host], options).then(
    ({ stdout }) => stdout.trim(),
    () => '',
  );
}
