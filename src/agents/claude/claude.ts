import type { AgentSettings } from '../../kernel/policy/agents.ts';
import { PROXY_URL } from '../../sandbox/grant.ts';
import type { Adapter } from '../adapter.ts';
import { clientVariables, openAccount, PLACEHOLDER } from '../provider/account.ts';
import { APIS } from '../provider/apis.ts';
import { pricesInLogs, readClaudeLine } from './events.ts';
import { claudeLogins, TOKEN_VARIABLE } from './login.ts';

const LOGS_PATH = '/assay/logs';
const FLAGS = [
  ...['-p', '--output-format', 'stream-json', '--verbose', '--dangerously-skip-permissions'],
  // The lane's user has no settings, so these keep out the repository's hooks and MCP servers.
  ...['--setting-sources', 'user', '--strict-mcp-config'],
];
const VARIABLES = {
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
    priced: true,
    needsModel: true,
    newSession({ budget }) {
      const total = { kind: 'cost' as const, usd: 0, tokens: 0 };
      return {
        command: [
          ...['claude', ...FLAGS],
          ...(settings.model ? [`--model=${settings.model}`] : []),
          ...(budget?.usd ? [`--max-budget-usd=${budget.usd}`] : []),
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
