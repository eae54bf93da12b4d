import { amountAt, textAt } from '../json.ts';
import { type Credential, fromVariable, type Logins } from '../provider/account.ts';
import { APIS, bearer } from '../provider/apis.ts';
import { savedLogin } from '../provider/saved-login.ts';

export const TOKEN_VARIABLE = 'CLAUDE_CODE_OAUTH_TOKEN';
const MAKE_TOKEN = `run \`claude setup-token\` and set ${TOKEN_VARIABLE}`;

/** In the order in which Claude Code itself tries them. */
export const claudeLogins: Logins = {
  fromEnvironment: () =>
    fromVariable('ANTHROPIC_AUTH_TOKEN', bearer) ??
    fromVariable(APIS.anthropic.keyVariable, APIS.anthropic.keyHeaders) ??
    subscriptionToken(),
  saved: () =>
    savedLogin({
      variable: 'CLAUDE_CONFIG_DIR',
      folder: '.claude',
      name: '.credentials.json',
      remedy: `Start \`claude\` once to renew it. For a login that lasts, ${MAKE_TOKEN}.`,
      parse(content) {
        const secret = textAt(content, 'claudeAiOauth.accessToken');
        const expires = amountAt(content, 'claudeAiOauth.expiresAt');
        return secret ? { secret, headers: bearer(secret), subscription: true, expires } : undefined;
      },
    }),
  hint: `Set ${APIS.anthropic.keyVariable}. With a subscription, log in to \`claude\`, or ${MAKE_TOKEN}.`,
};

function subscriptionToken(): Credential | undefined {
  const token = fromVariable(TOKEN_VARIABLE, bearer);
  return token && { ...token, subscription: true, remedy: 'Make a new one with `claude setup-token`.' };
}
