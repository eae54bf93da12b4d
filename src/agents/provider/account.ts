import type { AgentSettings } from '../../kernel/policy/agents.ts';
import { PROXY_URL } from '../../sandbox/grant.ts';
import { AssayError } from '../../util/errors.ts';
import type { Api } from './apis.ts';

/** Stands in a lane where a program expects its credential. */
export const PLACEHOLDER = 'added-by-the-assay-proxy';

export interface Credential {
  /** Where it came from, for a person: `ANTHROPIC_API_KEY`. */
  source: string;
  /** What mends it, once the provider has rejected it. */
  remedy: string;
  subscription?: boolean;
  /** Where it is valid, if not at the API's usual address. */
  address?: string;
  /** Asked for on each request, since a saved login is renewed while it is in use. */
  read(): { secret: string; headers: Record<string, string> };
}

/** Whom an agent's model calls go to, and with what. */
export interface Account {
  api: Api;
  address: string;
  /** Absent for a server of the user's own that asks for none. */
  credential?: Credential;
}

export interface Logins {
  fromEnvironment(): Credential | undefined;
  /** What the agent's own `login` command saved. */
  saved?(): Credential | undefined;
  hint: string;
}

export function fromVariable(variable: string, headersOf: Api['keyHeaders']): Credential | undefined {
  const secret = process.env[variable]?.trim();
  if (!secret) return undefined;
  if (!/^[\x21-\x7e]+$/.test(secret)) {
    throw new AssayError('no-credential', `${variable} holds a space or another character that no key has.`, {
      hint: 'Copy the key again.',
    });
  }
  return {
    source: variable,
    remedy: `Set ${variable} to a valid one.`,
    read: () => ({ secret, headers: headersOf(secret) }),
  };
}

export function openAccount(name: string, api: Api, settings: AgentSettings, logins: Logins): Account {
  const { base_url, key_env } = settings;
  const address = base_url ?? addressIn(api.addressVariable);
  const isElsewhere = address !== undefined && new URL(address).origin !== new URL(api.address).origin;
  const exported = key_env ? fromVariable(key_env, api.keyHeaders) : logins.fromEnvironment();
  // Only the user's own variable for the address pairs a subscription with another host.
  const isUnpaired = exported?.subscription && base_url && isElsewhere;
  if (exported && !isUnpaired) return { api, address: address ?? api.address, credential: exported };
  // A saved login goes to the host that issued it, and to no other.
  const saved = key_env || isElsewhere ? undefined : logins.saved?.();
  if (saved) return { api, address: saved.address ?? api.address, credential: saved };
  if (base_url && !key_env) return { api, address: base_url };
  const redirected = `Set ${api.keyVariable} for the server in ${api.addressVariable}, or unset that: a saved login is never sent there.`;
  throw new AssayError('no-credential', `The agent "${name}" has no credential.`, {
    hint: key_env ? `Set ${key_env}.` : isElsewhere && logins.saved ? redirected : logins.hint,
  });
}

/** Points a client of this API at the proxy. */
export function clientVariables({ addressVariable, keyVariable }: Api): Record<string, string> {
  return { [addressVariable]: PROXY_URL, [keyVariable]: PLACEHOLDER };
}

function addressIn(variable: string): string | undefined {
  const address = process.env[variable]?.trim();
  if (!address) return undefined;
  if (/^https?:\/\//.test(address) && URL.canParse(address)) return address;
  throw new AssayError('bad-address', `${variable} is not an http or https address.`);
}
