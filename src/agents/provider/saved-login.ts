import { homedir } from 'node:os';
import { join } from 'node:path';
import { AssayError } from '../../util/errors.ts';
import { readIfPresent } from '../../util/files.ts';
import { parseJson } from '../../util/json.ts';
import type { Credential } from './account.ts';

export type Login = ReturnType<Credential['read']> &
  Pick<Credential, 'subscription' | 'address'> & {
    /** In milliseconds since 1970. */
    expires?: number;
  };

export interface LoginFile {
  /** Names the program's folder, where that is not `folder` in the user's home. */
  variable: string;
  folder: string;
  name: string;
  remedy: string;
  parse(content: unknown): Login | undefined;
}

/** Assay only reads a login. A refresh token works once, so using it could sign the user's own sessions out. */
export function savedLogin({ variable, folder, name, remedy, parse }: LoginFile): Credential | undefined {
  const path = join(process.env[variable] || join(homedir(), folder), name);
  const load = () => parse(parseJson(readIfPresent(path)?.toString() ?? ''));
  const first = load();
  if (!first) return undefined;
  if ((first.expires ?? Infinity) < Date.now()) {
    throw new AssayError('no-credential', `The login in ${path} has expired.`, { hint: remedy });
  }
  let latest = first;
  return {
    source: `the login in ${path}`,
    remedy,
    subscription: first.subscription,
    address: first.address,
    read() {
      const found = load();
      // The file may be half written, or now hold a login for another address.
      if (found && found.address === first.address) latest = found;
      return latest;
    },
  };
}
