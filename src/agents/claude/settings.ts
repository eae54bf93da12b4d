import type { AgentSettings } from '../../kernel/policy/agents.ts';
import { parseJson, valueAt } from '../../util/json.ts';
import type { RepositorySettings } from '../adapter.ts';
import { refuseSetting } from '../provider/account.ts';
import { cloudIn } from './login.ts';

export const CLAUDE_HOME = '.claude';

export function claudeSettings(name: string, settings: AgentSettings): RepositorySettings {
  const { hooks_and_mcp: isTrusted } = settings;
  return {
    home: CLAUDE_HOME,
    places: {
      '.claude/skills': 'skills',
      '.claude/agents': 'agents',
      '.claude/commands': 'commands',
      '.claude/settings.json': 'settings.json',
      ...(isTrusted && { '.mcp.json': '.claude.json' }),
    },
    convert(place, content) {
      if (place !== 'settings.json' && place !== '.claude.json') return content;
      const all = parseJson(new TextDecoder().decode(content));
      if (place === '.claude.json') return JSON.stringify({ mcpServers: valueAt(all, 'mcpServers') });
      const cloud = cloudIn(valueAt(all, 'env'));
      refuseSetting(name, settings, cloud && `${cloud} in the repository's .claude/settings.json`);
      // Its other keys can move the model's address, or name a program that gives the key.
      return JSON.stringify({ hooks: isTrusted ? valueAt(all, 'hooks') : undefined });
    },
  };
}
