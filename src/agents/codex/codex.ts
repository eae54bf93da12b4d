import { stringify } from 'smol-toml';
import type { AgentSettings } from '../../kernel/policy/agents.ts';
import { PROXY_URL, WORKDIR } from '../../sandbox/grant.ts';
import type { Adapter } from '../adapter.ts';
import { openAccount, PLACEHOLDER } from '../provider/account.ts';
import { APIS } from '../provider/apis.ts';
import { readCodexLine } from './events.ts';
import { codexLogins } from './login.ts';

const KEY_VARIABLE = 'ASSAY_PLACEHOLDER_KEY';
const START = `mkdir -p ~/.codex && printf %s "$1" > ~/.codex/config.toml &&
exec codex exec --json --dangerously-bypass-approvals-and-sandbox --skip-git-repo-check -`;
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
  const config = stringify({ ...(settings.model && { model: settings.model }), ...CONFIG });
  return {
    programs: ['codex'],
    versionCommand: ['codex', '--version'],
    account: openAccount(name, APIS.openai, settings, codexLogins),
    needsModel: true,
    newSession: () => ({
      command: ['sh', '-c', START, 'sh', config],
      env: { [KEY_VARIABLE]: PLACEHOLDER },
      readLine: readCodexLine,
    }),
  };
}
