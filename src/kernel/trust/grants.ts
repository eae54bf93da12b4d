// What a repository can ask for that is the user's. A new key of that kind in assay.toml needs a line here.

import type { SetupFile } from '../../languages/language.ts';
import { allOf } from '../../languages/languages.ts';
import { programsIn } from '../../util/shell.ts';
import { type AgentSettings, type NativeName, nativeKindOf } from '../policy/agents.ts';
import { commandsOf, type Policy } from '../policy/policy.ts';
import { isPrivateProgram } from './programs.ts';

export interface Granted {
  /** One line of plain ASCII. It is what the user's record holds, so its form must not change. */
  setting: string;
  effect: string;
}

const RUNS_HOOKS = "the repository's hooks and MCP servers may run in the agent's lane";
/** An option that could load the repository's hooks or MCP servers by another way. */
const LOADS_SETTINGS =
  /^(--?[\w-]*(setting|mcp|hook|plugin|agents|trust|profile)|(-c|--config=)?\s*(mcp_servers|hooks|projects)\b)/;
const NATIVE_KEYS: Record<NativeName, string> = {
  claude: 'ANTHROPIC_AUTH_TOKEN or ANTHROPIC_API_KEY',
  codex: 'CODEX_API_KEY or OPENAI_API_KEY',
};

/** The files that go with the policy, since its setup may take hosts and logins from them. */
export function setupFilesOf({ setup: { run } }: Policy): SetupFile[] {
  return run ? allOf(({ toolchain }) => toolchain?.setupFiles?.(run)) : [];
}

export function fileGrants({ path, asksFor }: SetupFile, bytes: Buffer | undefined): Granted[] {
  return asksFor(bytes).flatMap(({ values, effect }) => grant(path, values, effect));
}

export function grantsOf(policy: Policy, ofFiles: Granted[] = []): Granted[] {
  const { setup, land, watchdog } = policy;
  return distinct([
    ...Object.entries(policy.agents).flatMap(([name, settings]) => agentGrants(name, settings)),
    ...modelGrants(policy),
    ...setup.hosts.flatMap((hosts) => grant('[setup]', { hosts }, 'setup and agents may reach this host')),
    ...setup.copy.flatMap((copy) => grant('[setup]', { copy }, 'setup, checks and agents may read this file')),
    ...ofFiles,
    ...programsByPath(policy).flatMap((path) =>
      grant('program', { path }, 'sandboxes may read it, and what it was installed with'),
    ),
    ...grant('[land]', { remote: land.remote }, 'receipts are pushed there'),
    ...(land.mode === 'pr'
      ? grant('[land]', { mode: 'pr', remote: land.remote }, 'work is pushed there, and merged with your GitHub token')
      : []),
    ...grant('[watchdog]', { remote: watchdog.remote }, 'backups of your uncommitted work are pushed there'),
  ]);
}

export function distinct(grants: Granted[]): Granted[] {
  return [...new Map(grants.map((each) => [each.setting, each])).values()];
}

export function describeGrants(grants: Granted[]): string {
  return grants.map(({ setting, effect }) => `  ${setting}\n      ${effect}`).join('\n');
}

function agentGrants(name: string, settings: AgentSettings): Granted[] {
  const { provider, base_url, key_env, args = [], hooks_and_mcp } = settings;
  const table = `[agents.${bare(name)}]`;
  const native = nativeKindOf(name, settings);
  const usual = native ? NATIVE_KEYS[native] : `${(provider ?? 'openai').toUpperCase()}_API_KEY`;
  // A key and its address are one grant: without either, the other would go with a default that nobody saw.
  const account = { kind: native, provider, base_url, key_env };
  return [
    ...settings.env.flatMap((env) => grant(table, { env }, 'the agent is given this variable of yours')),
    ...settings.hosts.flatMap((hosts) => grant(table, { hosts }, 'the agent may reach this host')),
    ...(hooks_and_mcp ? [{ setting: `${table} hooks_and_mcp = true`, effect: RUNS_HOOKS }] : []),
    ...(native && args.some((arg) => LOADS_SETTINGS.test(arg))
      ? grant(table, { args: args.join(' ') }, RUNS_HOOKS)
      : []),
    ...(provider || base_url || key_env ? grant(table, account, accountEffect(base_url, key_env ?? usual)) : []),
  ];
}

/** With neither an address nor a variable, it is the model that no policy at all would give. */
function modelGrants({ model: { provider, base_url, key_env } = {} }: Policy): Granted[] {
  if (!base_url && !key_env) return [];
  const key = key_env ?? (provider === 'anthropic' ? 'ANTHROPIC_API_KEY' : undefined);
  return grant('[model]', { provider, base_url, key_env }, accountEffect(base_url, key && bare(key)));
}

function accountEffect(address: string | undefined, key: string | undefined): string {
  return `model calls go to ${address ? 'this address' : 'the provider'}, with ${key ? `your ${key}` : 'no key'}`;
}

/** A sandbox is given each program that a command names. */
function programsByPath(policy: Policy): string[] {
  const commands = [
    ...commandsOf(policy),
    ...Object.values(policy.agents).flatMap(({ command, args = [] }) => (command ? [...command, ...args] : [])),
  ];
  return programsIn(commands.join(' ')).filter((word) => word.startsWith('/') && isPrivateProgram(word));
}

function grant(table: string, values: Record<string, string | undefined>, effect: string): Granted[] {
  const pairs = Object.entries(values).flatMap(([key, value]) => (value ? [`${bare(key)} = ${quoted(value)}`] : []));
  return pairs.length > 0 ? [{ setting: `${table} ${pairs.join(', ')}`, effect }] : [];
}

function bare(name: string): string {
  return /^[\w@:-]+$/.test(name) ? name : quoted(name);
}

/** No value can start a line of its own, hide a character, or pass for another name. */
function quoted(text: string): string {
  return JSON.stringify(text).replace(/[^ -~]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
