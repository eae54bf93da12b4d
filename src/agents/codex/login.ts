import { homedir } from 'node:os';
import { join } from 'node:path';
import { AssayError } from '../../util/errors.ts';
import { readIfPresent } from '../../util/files.ts';
import { amountAt, parseJson, textAt } from '../../util/json.ts';
import { type Credential, fromVariable, type Logins } from '../provider/account.ts';
import { APIS, bearer } from '../provider/apis.ts';

const SUBSCRIPTION_ADDRESS = 'https://chatgpt.com/backend-api/codex';
const REMEDY = 'Run `codex login`.';

/** `expires` is in milliseconds since 1970. */
type Login = ReturnType<Credential['read']> & Pick<Credential, 'subscription' | 'address'> & { expires?: number };

export const codexLogins: Logins = {
  fromEnvironment: () => fromVariable('CODEX_API_KEY', bearer) ?? fromVariable(APIS.openai.keyVariable, bearer),
  saved: savedLogin,
  hint: `Set ${APIS.openai.keyVariable}. With a subscription, run \`codex login\`.`,
};

/** Assay only reads a login. A refresh token works once, so using it could sign the user's own sessions out. */
function savedLogin(): Credential | undefined {
  const path = join(process.env.CODEX_HOME || join(homedir(), '.codex'), 'auth.json');
  const load = () => parse(parseJson(readIfPresent(path)?.toString() ?? ''));
  const first = load();
  if (!first) return undefined;
  const { subscription, address, expires = Infinity } = first;
  if (expires < Date.now())
    throw new AssayError('no-credential', `The login in ${path} has expired.`, { hint: REMEDY });
  let latest = first;
  const read = () => {
    const found = load();
    // The file may be half written, or now hold a login for another address.
    if (found && found.address === address) latest = found;
    return latest;
  };
  return { source: `the login in ${path}`, remedy: REMEDY, subscription, address, read };
}

function parse(content: unknown): Login | undefined {
  const token = textAt(content, 'tokens.access_token');
  const key = textAt(content, 'OPENAI_API_KEY');
  if (!token || textAt(content, 'auth_mode') === 'apikey')
    return key ? { secret: key, headers: bearer(key) } : undefined;
  const account = textAt(content, 'tokens.account_id');
  const expires = amountAt(parseJson(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString()), 'exp');
  return {
    secret: token,
    headers: { ...bearer(token), ...(account && { 'chatgpt-account-id': account }) },
    subscription: true,
    address: SUBSCRIPTION_ADDRESS,
    expires: expires && expires * 1000,
  };
}
