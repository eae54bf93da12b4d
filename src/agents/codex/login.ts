import { AssayError } from '../../util/errors.ts';
import { readIfPresent } from '../../util/files.ts';
import { amountAt, parseJson, textAt } from '../../util/json.ts';
import { type Credential, fromVariable, type Logins } from '../provider/account.ts';
import { APIS, bearer } from '../provider/apis.ts';
import { usersConfig, usersFile } from './settings.ts';

const SUBSCRIPTION_ADDRESS = 'https://chatgpt.com/backend-api/codex';
const REMEDY = 'Run `codex login`.';

/** `expires` is in milliseconds since 1970. */
type Login = ReturnType<Credential['read']> &
  Pick<Credential, 'subscription' | 'address' | 'owner'> & { expires?: number };

export const codexLogins: Logins = {
  fromEnvironment: () => fromVariable('CODEX_API_KEY', bearer),
  saved: savedLogin,
  lastResort: () => fromVariable(APIS.openai.keyVariable, bearer),
  otherAccount: accountInConfig,
  hint: `Set ${APIS.openai.keyVariable}. With a subscription, run \`codex login\`.`,
};

/** Assay only reads a login. A refresh token works once, so using it could sign the user's own sessions out. */
function savedLogin(): Credential | undefined {
  const path = usersFile('auth.json');
  const load = () => parse(parseJson(readIfPresent(path)?.toString() ?? ''));
  const first = load();
  if (!first) return undefined;
  const { subscription, address, owner, expires = Infinity } = first;
  if (expires < Date.now())
    throw new AssayError('no-credential', `The login in ${path} has expired.`, { hint: REMEDY });
  let latest = first;
  const read = () => {
    const found = load();
    // The file may be half written, or now hold a login for another address.
    if (found && found.address === address) latest = found;
    return latest;
  };
  return { source: `the login in ${path}`, remedy: REMEDY, subscription, address, owner, read };
}

function parse(content: unknown): Login | undefined {
  const token = textAt(content, 'tokens.access_token');
  const key = textAt(content, 'OPENAI_API_KEY');
  if (!token || textAt(content, 'auth_mode') === 'apikey')
    return key ? { secret: key, headers: bearer(key) } : undefined;
  const account = textAt(content, 'tokens.account_id');
  const expires = amountAt(claimsOf(token), 'exp');
  return {
    secret: token,
    headers: { ...bearer(token), ...(account && { 'chatgpt-account-id': account }) },
    subscription: true,
    owner: textAt(claimsOf(textAt(content, 'tokens.id_token')), 'email'),
    address: SUBSCRIPTION_ADDRESS,
    expires: expires && expires * 1000,
  };
}

function claimsOf(token = ''): unknown {
  return parseJson(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString());
}

function accountInConfig(): string | undefined {
  if (process.env[APIS.openai.addressVariable]) return undefined;
  const { model_provider = 'openai', openai_base_url, cli_auth_credentials_store: store } = usersConfig();
  const setting = (key: string) => `${key} in ${usersFile('config.toml')}`;
  if (model_provider !== 'openai') return setting('model_provider');
  if (openai_base_url) return setting('openai_base_url');
  const mayBeInKeychain = store === 'keyring' || (store === 'auto' && !readIfPresent(usersFile('auth.json')));
  return mayBeInKeychain && !process.env.CODEX_API_KEY ? setting('cli_auth_credentials_store') : undefined;
}
