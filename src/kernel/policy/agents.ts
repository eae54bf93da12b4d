import * as z from 'zod/mini';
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
    command: z.optional(z.array(z.string()).check(z.minLength(1))),
    kind: z.optional(z.enum([...NATIVE_AGENTS, 'acp'])),
    args: z.optional(z.array(z.string())),
    hooks_and_mcp: z.optional(z.boolean()),
    provider: z.optional(z.enum(PROVIDERS)),
    model: z.optional(text),
    base_url: z.optional(address),
    key_env: z.optional(variable),
    hosts: texts,
    env: z._default(z.array(variable), () => []),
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
  agent: z._default(text, 'claude'),
  agents: z._default(z.record(z.string(), agent), () => ({})),
  sandbox: z._default(z.enum(['auto', 'bubblewrap', 'docker', 'podman']), 'auto'),
  image: z.optional(text),
};
