import { type Credential, fromVariable, type Logins } from '../provider/account.ts';
import { APIS, bearer } from '../provider/apis.ts';

export const TOKEN_VARIABLE = 'CLAUDE_CODE_OAUTH_TOKEN';

/**
 * In the order in which Claude Code itself tries them.
 * Its stored login is never read: Anthropic's terms keep that for Anthropic's own programs.
 */
export const claudeLogins: Logins = {
  fromEnvironment: () =>
    fromVariable('ANTHROPIC_AUTH_TOKEN', bearer) ??
    fromVariable(APIS.anthropic.keyVariable, APIS.anthropic.keyHeaders) ??
    subscriptionToken(),
  hint:
    `Make a key in the Claude Console, and set ${APIS.anthropic.keyVariable}. ` +
    `Or, with a subscription, run \`claude setup-token\` and set ${TOKEN_VARIABLE}.`,
};

function subscriptionToken(): Credential | undefined {
  const token = fromVariable(TOKEN_VARIABLE, bearer);
  return token && { ...token, subscription: true, remedy: 'Make a new one with `claude setup-token`.' };
}
