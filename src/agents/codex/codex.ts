import { stringify } from 'smol-toml';
import type { AgentSettings } from '../../kernel/policy/agents.ts';
import { PROXY_URL, WORKDIR } from '../../sandbox/grant.ts';
import { textAt } from '../../util/json.ts';
import type { Adapter } from '../adapter.ts';
import { openAccount, PLACEHOLDER } from '../provider/account.ts';
import { APIS } from '../provider/apis.ts';
import { readCodexLine } from './events.ts';
import { codexLogins } from './login.ts';
import { codexSettings, usersConfig } from './settings.ts';

const KEY_VARIABLE = 'ASSAY_PLACEHOLDER_KEY';
// The file holds the tables that it may have of the repository's, if any.
const START = `mkdir -p ~/.codex && file=~/.codex/config.toml && tables=$(cat $file 2>/dev/null || :) &&
printf '%s\\n' "$1" "$tables" > $file && shift &&
exec codex exec "$@" --json --dangerously-bypass-approvals-and-sandbox --skip-git-repo-check -`;
/** Left alone, its newest models think little, which suits a person who watches and steers. */
const DEFAULT_EFFORT = 'medium';

const CONFIG = {
  model_provider: 'assay',
  model_providers: { assay: { name: 'Assay', base_url: PROXY_URL, env_key: KEY_VARIABLE } },
  // The brief carries AGENTS.md, as the base has it.
  project_doc_max_bytes: 0,
  // An untrusted project's .codex folder, with its hooks and MCP servers, is not read.
  projects: { [WORKDIR]: { trust_level: 'untrusted' } },
  // With these on, it calls home and lingers.
  features: { plugins: false },
  analytics: { enabled: false },
};

export function codexAdapter(name: string, settings: AgentSettings): Adapter {
  const model_reasoning_effort = textAt(usersConfig(), 'model_reasoning_effort') ?? DEFAULT_EFFORT;
  const config = stringify({ model: settings.model, model_reasoning_effort, ...CONFIG });
  const args = [...(settings.args ?? []), ...(settings.hooks_and_mcp ? ['--dangerously-bypass-hook-trust'] : [])];
  return {
    programs: ['codex'],
    versionCommand: ['codex', '--version'],
    account: openAccount(name, APIS.openai, settings, codexLogins),
    settings: codexSettings(settings),
    needsModel: true,
    newSession: () => ({
      command: ['sh', '-c', START, 'sh', config, ...args],
      env: { [KEY_VARIABLE]: PLACEHOLDER },
      readLine: readCodexLine,
    }),
  };
}
