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
  /** Whose it is, where it says. */
  owner?: string;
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
  /** What the agent itself would not use while it has a login. */
  lastResort?(): Credential | undefined;
  /** A setting of the user's by which the agent itself would use an account that Assay cannot. */
  otherAccount?(): string | undefined;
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
  refuseSetting(name, settings, logins.otherAccount?.());
  const address = base_url ?? addressIn(api.addressVariable);
  const isElsewhere = address !== undefined && new URL(address).origin !== new URL(api.address).origin;
  const exported = key_env ? fromVariable(key_env, api.keyHeaders) : logins.fromEnvironment();
  // Only the user's own variable for the address pairs a subscription with another host.
  const isUnpaired = exported?.subscription && base_url && isElsewhere;
  if (exported && !isUnpaired) return { api, address: address ?? api.address, credential: exported };
  // A saved login goes to the host that issued it, and to no other.
  const saved = key_env || isElsewhere ? undefined : logins.saved?.();
  if (saved) return { api, address: saved.address ?? api.address, credential: saved };
  const last = key_env ? undefined : logins.lastResort?.();
  if (last) return { api, address: address ?? api.address, credential: last };
  if (base_url && !key_env) return { api, address: base_url };
  const redirected = `Set ${api.keyVariable} for the server in ${api.addressVariable}, or unset that: a saved login is never sent there.`;
  throw new AssayError('no-credential', `The agent "${name}" has no credential.`, {
    hint: key_env ? `Set ${key_env}.` : isElsewhere && logins.saved ? redirected : logins.hint,
  });
}

/** The code must not go to a provider that the user has set the agent not to use. A policy that names an account settles it. */
export function refuseSetting(name: string, { base_url, key_env }: AgentSettings, setting: string | undefined): void {
  if (!setting || base_url || key_env) return;
  throw new AssayError('other-account', `The agent "${name}" is set up with ${setting}, which Assay cannot follow.`, {
    hint: `Assay needs an address and a key: set \`base_url\` and \`key_env\` under [agents.${name}], for a gateway to that account. \`key_env\` alone uses the agent's usual provider.`,
  });
}

/** `paid by the API account of ANTHROPIC_API_KEY, at api.anthropic.com`. */
export function describeAccount({ address, credential }: Account): string {
  const { host } = new URL(address);
  if (!credential) return `with no key, at ${host}`;
  const { subscription, owner, source } = credential;
  return `paid by the ${subscription ? 'subscription' : 'API account'} of ${owner ? `${owner} (${source})` : source}, at ${host}`;
}

/** As a program reads a switch in its environment. */
export function isOn(value: unknown): boolean {
  return /^(1|true|yes|on)$/i.test(String(value).trim());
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
