import { homedir } from 'node:os';
import { join } from 'node:path';
import { readIfPresent } from '../../util/files.ts';
import { parseJson, textAt, valueAt } from '../../util/json.ts';
import { type Credential, fromVariable, isOn, type Logins } from '../provider/account.ts';
import { APIS, bearer } from '../provider/apis.ts';

export const TOKEN_VARIABLE = 'CLAUDE_CODE_OAUTH_TOKEN';

const CLOUDS = ['BEDROCK', 'VERTEX', 'FOUNDRY', 'MANTLE', 'ANTHROPIC_AWS', 'ANTHROPIC_GOOGLE_CLOUD'];
const ACCOUNT_VARIABLES = [APIS.anthropic.addressVariable, APIS.anthropic.keyVariable, 'ANTHROPIC_AUTH_TOKEN'];

/**
 * In the order in which Claude Code itself tries them.
 * Its stored login is never read: Anthropic's terms keep that for Anthropic's own programs.
 */
export const claudeLogins: Logins = {
  fromEnvironment: () =>
    fromVariable('ANTHROPIC_AUTH_TOKEN', bearer) ??
    fromVariable(APIS.anthropic.keyVariable, APIS.anthropic.keyHeaders) ??
    subscriptionToken(),
  otherAccount: () => cloudIn(process.env) ?? accountInSettings(),
  hint:
    `Make a key in the Claude Console, and set ${APIS.anthropic.keyVariable}. ` +
    `Or, with a subscription, run \`claude setup-token\` and set ${TOKEN_VARIABLE}.`,
};

function subscriptionToken(): Credential | undefined {
  const token = fromVariable(TOKEN_VARIABLE, bearer);
  return token && { ...token, subscription: true, remedy: 'Make a new one with `claude setup-token`.' };
}

/** The variable, among these, that sends Claude Code to a cloud's own API. */
export function cloudIn(variables: unknown): string | undefined {
  return CLOUDS.map((cloud) => `CLAUDE_CODE_USE_${cloud}`).find((name) => isOn(valueAt(variables, name)));
}

/** For Claude Code, the variables in its settings outrank those that are exported. */
function accountInSettings(): string | undefined {
  const path = join(process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'), 'settings.json');
  const variables = valueAt(parseJson(new TextDecoder().decode(readIfPresent(path))), 'env');
  const differs = (name: string) => ![undefined, process.env[name]].includes(textAt(variables, name));
  const name = cloudIn(variables) ?? ACCOUNT_VARIABLES.find(differs);
  return name && `${name} in ${path}`;
}
