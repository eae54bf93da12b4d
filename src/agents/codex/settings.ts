import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse, stringify } from 'smol-toml';
import type { AgentSettings } from '../../kernel/policy/agents.ts';
import { orElse } from '../../util/errors.ts';
import { readIfPresent } from '../../util/files.ts';
import type { RepositorySettings } from '../adapter.ts';

export function usersFile(name: string): string {
  return join(process.env.CODEX_HOME || join(homedir(), '.codex'), name);
}

/** What the user's own Codex is set to. */
export function usersConfig(): Record<string, unknown> {
  return tableIn(readIfPresent(usersFile('config.toml')));
}

export function codexSettings({ hooks_and_mcp: isTrusted }: AgentSettings): RepositorySettings {
  return {
    home: '.codex',
    places: {
      // It finds skills in the lane by itself.
      '.codex/agents': 'agents',
      ...(isTrusted && { '.codex/config.toml': 'config.toml', '.codex/hooks.json': 'hooks.json' }),
    },
    convert(place, content) {
      if (!/^(config|agents\/.*)\.toml$/s.test(place)) return content;
      const { mcp_servers, hooks, ...rest } = tableIn(content);
      return stringify({ ...(place !== 'config.toml' && rest), ...(isTrusted && { mcp_servers, hooks }) });
    },
  };
}

function tableIn(bytes: Buffer | undefined): Record<string, unknown> {
  return orElse(() => parse(new TextDecoder().decode(bytes)), {});
}
