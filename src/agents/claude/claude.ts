import type { AgentSettings } from '../../kernel/policy/agents.ts';
import { PROXY_URL, SANDBOX_HOME } from '../../sandbox/grant.ts';
import type { Adapter } from '../adapter.ts';
import { clientVariables, openAccount, PLACEHOLDER } from '../provider/account.ts';
import { APIS } from '../provider/apis.ts';
import { pricesInLogs, readClaudeLine } from './events.ts';
import { claudeLogins, TOKEN_VARIABLE } from './login.ts';
import { CLAUDE_HOME, claudeSettings } from './settings.ts';

const LOGS_PATH = '/assay/logs';
const FLAGS = [
  ...['-p', '--output-format', 'stream-json', '--verbose', '--dangerously-skip-permissions'],
  // What it may have of the repository's settings is given to it as its user's.
  ...['--setting-sources', 'user'],
];
/** A skill or a sub-agent can bring hooks and MCP servers of its own. */
const NO_HOOKS_OR_MCP = ['--strict-mcp-config', '--settings', '{"disableAllHooks":true}'];
const VARIABLES = {
  // So that all of its settings lie in one folder.
  CLAUDE_CONFIG_DIR: `${SANDBOX_HOME}/${CLAUDE_HOME}`,
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  // Its result ends the lane, so no work may be left running behind it.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  // Else it refuses to work unattended as root, which is the user in some containers.
  IS_SANDBOX: '1',
  // Its own record of each call's price, which ends at the proxy.
  CLAUDE_CODE_ENABLE_TELEMETRY: '1',
  OTEL_LOGS_EXPORTER: 'otlp',
  OTEL_EXPORTER_OTLP_LOGS_PROTOCOL: 'http/json',
  OTEL_EXPORTER_OTLP_LOGS_ENDPOINT: PROXY_URL + LOGS_PATH,
  OTEL_LOGS_EXPORT_INTERVAL: '500',
};

export function claudeAdapter(name: string, settings: AgentSettings): Adapter {
  const account = openAccount(name, APIS.anthropic, settings, claudeLogins);
  // It words its requests differently for a subscription, so it must believe that it has one.
  const client = account.credential?.subscription
    ? { [account.api.addressVariable]: PROXY_URL, [TOKEN_VARIABLE]: PLACEHOLDER }
    : clientVariables(account.api);
  return {
    programs: ['claude'],
    versionCommand: ['claude', '--version'],
    account,
    settings: claudeSettings(name, settings),
    priced: true,
    needsModel: true,
    newSession({ budget }) {
      const total = { kind: 'cost' as const, usd: 0, tokens: 0 };
      return {
        command: [
          ...['claude', ...FLAGS, ...(settings.hooks_and_mcp ? [] : NO_HOOKS_OR_MCP)],
          ...(settings.model ? [`--model=${settings.model}`] : []),
          ...(budget?.usd ? [`--max-budget-usd=${budget.usd}`] : []),
          ...(settings.args ?? []),
        ],
        env: { ...VARIABLES, ...client },
        readLine: readClaudeLine,
        mailbox: {
          path: LOGS_PATH,
          read(body) {
            for (const { usd, tokens } of pricesInLogs(body)) {
              total.usd += usd;
              total.tokens += tokens;
            }
            return [{ ...total }];
          },
        },
      };
    },
  };
}
