import { type AgentSettings, type NativeName, nativeKindOf } from '../kernel/policy/agents.ts';
import type { Policy } from '../kernel/policy/policy.ts';
import type { TrustedPolicy } from '../kernel/trust/trusted.ts';
import { mayUseContainer } from '../sandbox/choice.ts';
import { AssayError } from '../util/errors.ts';
import { acpAdapter } from './acp/acp.ts';
import type { Adapter } from './adapter.ts';
import { claudeAdapter } from './claude/claude.ts';
import { codexAdapter } from './codex/codex.ts';
import { commandAdapter } from './command.ts';
import { missingProgram } from './installed.ts';
import { howToDefine, unknownAgent } from './names.ts';

/** A shorter value, such as `1`, is in every text, and is no secret. */
const SHORTEST_SECRET = 8;
const NATIVE = {
  claude: { adapter: claudeAdapter, npmPackage: '@anthropic-ai/claude-code' },
  codex: { adapter: codexAdapter, npmPackage: '@openai/codex' },
} satisfies Record<NativeName, object>;

/** An agent that is ready to start. Only a lane starts one. */
export interface Agent {
  name: string;
  adapter: Adapter;
  /** With `env`, what the policy gives it beyond its model. */
  hosts: string[];
  env: Record<string, string>;
  /** The secrets that Assay holds for it, so that the judge can look for them in its work. */
  credentials(): string[];
}

/** Throws for an unknown name, a missing program or a missing credential, before anything is paid. */
export function openAgent(policy: TrustedPolicy, name: string = policy.agent): Agent {
  const settings = (Object.hasOwn(policy.agents, name) && policy.agents[name]) || { hosts: [], env: [] };
  const adapter = adapterFor(policy, name, settings);
  const env = handedVariables(name, settings.env);
  // Output is redacted a line at a time.
  const secrets = new Set(Object.values(env).flatMap((value) => value.split(/\r?\n/)));
  const credentials = () => {
    secrets.add(adapter.account?.credential?.read().secret ?? '');
    return [...secrets].filter((secret) => secret.length >= SHORTEST_SECRET);
  };
  return { name, adapter, hosts: settings.hosts, env, credentials };
}

/** What an image needs for the native agents that this policy names. */
export function installCommandsOf({ agent, examiner, reviewer, agents }: Policy): string[] {
  const names = [agent, examiner || [], reviewer ?? [], Object.keys(agents)].flat();
  const kinds = names.flatMap((name) => nativeKindOf(name, agents[name] ?? {}) ?? []);
  return kinds.map(installCommand);
}

function installCommand(kind: NativeName): string {
  return `npm install -g ${NATIVE[kind].npmPackage}`;
}

function adapterFor(policy: TrustedPolicy, name: string, settings: AgentSettings): Adapter {
  if (settings.command) {
    const command = [...settings.command, ...(settings.args ?? [])];
    requireProgram(policy, name, command, 'Install it');
    const plain = commandAdapter(name, command, settings);
    return settings.kind === 'acp' ? acpAdapter(plain, settings.model) : plain;
  }
  const kind = nativeKindOf(name, settings);
  if (!kind)
    throw (
      unknownAgent(policy, name) ??
      new AssayError('unknown-agent', `The agent "${name}" has no command.`, { hint: howToDefine(name) })
    );
  requireProgram(policy, name, [kind], `Install it with \`${installCommand(kind)}\``);
  return NATIVE[kind].adapter(name, settings);
}

function requireProgram(policy: TrustedPolicy, name: string, command: string[], install: string): void {
  // A container runs the programs of its image.
  const missing = mayUseContainer(policy) ? undefined : missingProgram(command);
  if (missing === undefined) return;
  throw new AssayError('agent-missing', `The agent "${name}" needs the program ${missing}, which is not installed.`, {
    hint: `${install}, or choose another agent with \`agent\` in assay.toml.`,
  });
}

function handedVariables(name: string, variables: string[]): Record<string, string> {
  return Object.fromEntries(
    variables.map((variable) => {
      const value = process.env[variable];
      if (value !== undefined) return [variable, value];
      throw new AssayError('no-credential', `The agent "${name}" needs the variable ${variable}, which is not set.`, {
        hint: `Set it, or take it out of \`env\` under [agents.${name}] in assay.toml.`,
      });
    }),
  );
}
