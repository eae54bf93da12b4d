import * as z from 'zod/mini';
import { described } from '../../util/arguments.ts';
import { text, texts } from './values.ts';

export const NATIVE_AGENTS = ['claude', 'codex'] as const;
export type NativeName = (typeof NATIVE_AGENTS)[number];

const PROVIDERS = ['anthropic', 'openai', 'gemini'] as const;
export type ProviderName = (typeof PROVIDERS)[number];

const address = text.check(
  z.refine((url) => /^https?:\/\//.test(url) && URL.canParse(url), 'must be an http or https address'),
);
const variable = text.check(
  z.refine((name) => /^[A-Za-z_]\w*$/.test(name), 'must be the name of a variable, with no value'),
);

const agent = z
  .strictObject({
    command: described(
      z.optional(z.array(z.string()).check(z.minLength(1))),
      'A program and its arguments. It runs in the lane, and reads the brief on standard input.',
    ),
    kind: described(
      z.optional(z.enum([...NATIVE_AGENTS, 'acp'])),
      '`acp` if `command` speaks the Agent Client Protocol. `claude` or `codex` runs that agent under this name.',
    ),
    args: described(z.optional(z.array(z.string())), "More arguments for the agent's program."),
    hooks_and_mcp: described(
      z.optional(z.boolean()),
      "With `true`, Claude Code or Codex runs the repository's hooks and MCP servers.",
    ),
    provider: described(
      z.optional(z.enum(PROVIDERS)),
      'The API that `command` calls through the proxy: `anthropic`, `openai` or `gemini`.',
    ),
    model: described(z.optional(text), 'The model. A `command` gets it as `ASSAY_MODEL`.'),
    base_url: described(z.optional(address), "The provider's address, if not the usual one."),
    key_env: described(z.optional(variable), "The variable that holds the provider's key, if not the usual one."),
    hosts: described(texts, 'Other hosts that the agent may reach.'),
    env: described(
      z._default(z.array(variable), () => []),
      'The names of your environment variables that the agent gets.',
    ),
  })
  .check(
    z.refine(({ command, kind }) => !command || !kind || kind === 'acp', 'takes either command or a native kind'),
    z.refine(
      ({ command, kind }) => command || kind !== 'acp',
      'needs the command that starts it, such as ["gemini", "--acp"]',
    ),
    z.refine(({ command, hooks_and_mcp }) => !(command && hooks_and_mcp), 'takes hooks_and_mcp only without a command'),
    z.refine(({ command, provider }) => command || !provider, 'takes provider only with a command'),
  );

export type AgentSettings = z.output<typeof agent>;

/** Which native agent these settings are for, if any. */
export function nativeKindOf(name: string, { command, kind }: Partial<AgentSettings>): NativeName | undefined {
  return command ? undefined : NATIVE_AGENTS.find((native) => native === (kind ?? name));
}

/** The keys of assay.toml that say who proposes, and in which sandbox everything runs. */
export const agentKeys = {
  agent: described(z._default(text, 'claude'), 'The default agent: `claude`, `codex`, or a name under `[agents]`.'),
  agents: z._default(z.record(z.string(), agent), () => ({})),
  sandbox: described(
    z._default(z.enum(['auto', 'bubblewrap', 'docker', 'podman']), 'auto'),
    '`bubblewrap`, `docker` or `podman`. `auto` tries bubblewrap first.',
  ),
  image: described(
    z.optional(text),
    "A container image with the project's tools and the agent, if not the one that `init` builds.",
  ),
};
