import { amountAt, parseJson, textAt } from '../../util/json.ts';
import { fromVariable, type Logins } from '../provider/account.ts';
import { APIS, bearer } from '../provider/apis.ts';
import { type Login, savedLogin } from '../provider/saved-login.ts';

const SUBSCRIPTION_ADDRESS = 'https://chatgpt.com/backend-api/codex';

export const codexLogins: Logins = {
  fromEnvironment: () => fromVariable('CODEX_API_KEY', bearer) ?? fromVariable(APIS.openai.keyVariable, bearer),
  saved: () =>
    savedLogin({ variable: 'CODEX_HOME', folder: '.codex', name: 'auth.json', remedy: 'Run `codex login`.', parse }),
  hint: `Set ${APIS.openai.keyVariable}. With a subscription, run \`codex login\`.`,
};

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
