import { basename, isAbsolute } from 'node:path';
import type { TreeId } from '../../kernel/git/repository.ts';
import { commandsOf, type Policy } from '../../kernel/policy/policy.ts';
import { allOf } from '../../languages/languages.ts';
import { RUNNER } from '../../languages/runners.ts';
import { DEFAULT_LIMITS } from '../../sandbox/grant.ts';
import { runToEnd, type Sandbox } from '../../sandbox/sandbox.ts';
import { installedVersion } from '../../sandbox/versions.ts';
import { programsIn } from '../../util/shell.ts';
import type { JudgeContext } from '../verdict.ts';
import type { TreeReader } from './trees.ts';
import { wordsBehind } from './wrappers.ts';

const LANGUAGE_OF = allOf(({ toolchain }) => toolchain?.versions).concat([[/^(g?make|just)$/]]);

/** They run a pipeline's nodes, and the modules that it calls. */
const PIPELINE_TOOLS = ['node', 'python3', 'bash'];

const asked = new WeakMap<Sandbox, Map<string, Promise<Record<string, string>>>>();

const inImages = new Map<string, [name: string, version: string][]>();

export interface Toolchain {
  /** For the receipt. */
  versions: Record<string, string>;
  /** For the cache: they change when a program is replaced, even one whose version cannot be asked. */
  stamps: string[];
  /** Those of the versions that `[setup] run` names, so that a linter more or less installs nothing again. */
  installers: Record<string, string>;
}

/** The programs that the policy's commands name. */
export function programsOf(policy: Policy): string[] {
  // A word such as node@22 is a package there, and no choice of version.
  return programsIn(commandsOf(policy).join(' ')).filter((word) => !/^\w+@/.test(word));
}

/** The tools that the checks name, themselves or through the base's scripts, as a sandbox finds them. */
export async function toolchainOf(
  base: TreeReader & { context: JudgeContext; baseTree: TreeId; policy: Policy; programs: string[] },
): Promise<Toolchain> {
  const { policy, programs } = base;
  const { sandbox, cache } = base.context;
  const named = await toolsBehind(base, commandsOf(policy).join('\n'));
  const implied = policy.check
    .flatMap(({ runner, pipeline }) => (pipeline ? PIPELINE_TOOLS : ((runner && RUNNER[runner].tool) ?? [])))
    .filter((tool) => !named.some((program) => basename(program).startsWith(tool.replace(/\d+$/, ''))));
  const tools = [...new Set([...named, ...implied])].sort();

  // A container's tools are its image's, whose digest is in the key already.
  const stamps = sandbox.identity.image
    ? []
    : [...new Set([...tools, ...programs])].flatMap((program) => cache.stampOf(program) ?? []);
  const chosen = programs.flatMap((program) => installedVersion(program)?.prefix ?? []);
  const key = JSON.stringify([tools, programs, stamps, chosen]);
  const known = asked.get(sandbox) ?? new Map();
  asked.set(sandbox, known);
  if (!known.has(key)) {
    known.set(key, askVersions(tools, programs, sandbox));
    known.get(key).catch(() => known.delete(key));
  }
  const [versions, servers, ofSetup] = await Promise.all([
    known.get(key),
    serverVersions(policy, sandbox),
    toolsBehind(base, policy.setup.run ?? ''),
  ]);
  return { versions: { ...servers, ...versions }, stamps, installers: versionsOf(ofSetup, versions) };
}

/** Where none of the tools is known, any could be behind them. */
function versionsOf(tools: string[], all: Record<string, string>): Record<string, string> {
  const own = Object.entries(all).filter(([name]) => tools.some((tool) => basename(tool) === name));
  return own.length > 0 ? Object.fromEntries(own) : all;
}

async function toolsBehind(base: TreeReader & { baseTree: TreeId }, commands: string): Promise<string[]> {
  return (await wordsBehind(base, base.baseTree, commands)).flatMap((word) => {
    const language = LANGUAGE_OF.find(([pattern]) => pattern.test(basename(word)));
    return language ? [language[1] ?? (isAbsolute(word) ? word : basename(word))] : [];
  });
}

async function askVersions(tools: string[], programs: string[], sandbox: Sandbox): Promise<Record<string, string>> {
  if (tools.length === 0) return {};
  const script = 'for tool; do { "$tool" --version || "$tool" version; } 2>/dev/null | head -n 3; printf "\\0"; done';
  const grant = { mounts: [], cwd: '/tmp', env: {}, programs, limits: DEFAULT_LIMITS };
  const answers = (await runToEnd(sandbox, ['sh', '-c', script, 'sh', ...tools], grant)).stdout.split('\0');
  return Object.fromEntries(
    tools.flatMap((tool, index) => {
      const version = /\d+(\.\d+)+/.exec(answers[index] ?? '')?.[0];
      return version ? [[basename(tool), version]] : [];
    }),
  );
}

/** A server may lie off PATH, where no stamp would show an upgrade, so the host's are asked every time. */
async function serverVersions({ service: services }: Policy, sandbox: Sandbox): Promise<Record<string, string>> {
  if (services.length === 0) return {};
  const { versionOf } = await import('../../sandbox/services/instance.ts');
  const { image } = sandbox.identity;
  const key = JSON.stringify([image, services]);
  const versions =
    inImages.get(key) ?? (await Promise.all(services.map((each) => versionOf(each, { sandbox })))).flat();
  if (image) inImages.set(key, versions);
  return Object.fromEntries(versions);
}
