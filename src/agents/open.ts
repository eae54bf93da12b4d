import { spawnSync } from 'node:child_process';
import { isAbsolute } from 'node:path';
import { AssayError } from '../kernel/errors.ts';
import type { Policy } from '../kernel/policy/policy.ts';
import { didYouMean } from '../kernel/suggest.ts';
import { findProgram } from '../sandbox/toolchains.ts';
import type { Adapter } from './adapter.ts';
import type { Agent } from './agent.ts';
import { commandAdapter, shellScriptOf } from './command.ts';
import { runAgent } from './run.ts';

/** A shorter value, such as `1`, is in every text, and no secret. */
const SHORTEST_SECRET = 8;

type AgentPolicy = Pick<Policy, 'agent' | 'agents' | 'sandbox' | 'image'>;

/** Throws for an unknown name, a missing program or a missing credential, before anything is paid. */
export function openAgent(policy: AgentPolicy, name: string = policy.agent): Agent {
  const settings = Object.hasOwn(policy.agents, name) ? policy.agents[name] : undefined;
  if (!settings?.command) throw unknownAgent(policy, name);
  const own = commandAdapter(settings.command);
  // A container runs the programs of its image.
  if (!policy.image || policy.sandbox === 'bubblewrap') requireProgram(name, own.command);
  const handed = handedVariables(name, settings.env);
  // Output is redacted a line at a time.
  const secrets = Object.values(handed)
    .flatMap((value) => value.split(/\r?\n/))
    .filter((value) => value.length >= SHORTEST_SECRET);
  const adapter: Adapter = {
    ...own,
    env: { ...own.env, ...handed },
    credentials: () => [...own.credentials(), ...secrets],
  };
  return {
    name,
    credentials: adapter.credentials,
    run: (sandbox, assignment) => runAgent(adapter, settings.hosts, sandbox, assignment),
  };
}

function unknownAgent(policy: AgentPolicy, name: string): AssayError {
  const known = Object.keys(policy.agents);
  return new AssayError('unknown-agent', `There is no agent "${name}".`, {
    hint: didYouMean(name, known) ?? `Give it a command under [agents.${name}] in assay.toml.`,
  });
}

function requireProgram(name: string, command: string[]): void {
  const missing = missingProgram(command);
  if (missing === undefined) return;
  throw new AssayError('agent-missing', `The agent "${name}" needs the program ${missing}, which is not installed.`, {
    hint: 'Install it, or choose another agent with `agent` in assay.toml or --agent.',
  });
}

function missingProgram(command: string[]): string | undefined {
  const [program = ''] = command;
  // A relative path names a file of the lane.
  if (program.includes('/') && !isAbsolute(program)) return undefined;
  if (!findProgram(program)) return program;
  const word = /^([\w-]+)( [^;&|\n]*)?$/.exec(shellScriptOf(command) ?? '')?.[1];
  if (word === undefined || findProgram(word)) return undefined;
  const isBuiltin = spawnSync(program, ['-c', 'command -v "$1"', 'sh', word], { stdio: 'ignore' }).status === 0;
  return isBuiltin ? undefined : word;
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
