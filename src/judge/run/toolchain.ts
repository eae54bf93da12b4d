import { basename } from 'node:path';
import type { Policy } from '../../kernel/policy/policy.ts';
import { DEFAULT_LIMITS } from '../../sandbox/grant.ts';
import { programsIn, runToEnd, type Sandbox } from '../../sandbox/sandbox.ts';
import { RUNNER } from '../runners/runner.ts';

const LANGUAGE_OF: [program: RegExp, tool?: string][] = [
  [/^(node|npm|npx|pnpm|yarn)$/, 'node'],
  [/^(pytest|pip3?|uv|poetry)$/, 'python3'],
  [/^(mvn|gradle)$/, 'java'],
  [/^(python[\d.]*|go|cargo|java|ruby|bun|deno)$/],
];

const asked = new WeakMap<Sandbox, Map<string, Promise<Record<string, string>>>>();

/** The programs that the policy's commands name. */
export function programsOf({ setup, check, generated }: Policy): string[] {
  const scripts = [setup.run, setup.build, ...[...check, ...generated].map(({ run }) => run)];
  return programsIn(scripts.join(' '));
}

/** The version of each language that the checks use, as a sandbox finds it. */
export function toolchainOf(policy: Policy, sandbox: Sandbox): Promise<Record<string, string>> {
  const named = programsOf(policy).flatMap((program) => {
    const language = LANGUAGE_OF.find(([pattern]) => pattern.test(basename(program)));
    return language ? [language[1] ?? program] : [];
  });
  const implied = policy.check
    .flatMap(({ runner }) => (runner && RUNNER[runner].tool) ?? [])
    .filter((tool) => !named.some((program) => basename(program).startsWith(tool.replace(/\d+$/, ''))));
  const tools = [...new Set([...named, ...implied])].sort();

  const known = asked.get(sandbox) ?? new Map();
  asked.set(sandbox, known);
  if (!known.has(tools.join())) {
    known.set(tools.join(), askVersions(tools, sandbox));
    known.get(tools.join()).catch(() => known.delete(tools.join()));
  }
  return known.get(tools.join());
}

async function askVersions(tools: string[], sandbox: Sandbox): Promise<Record<string, string>> {
  if (tools.length === 0) return {};
  const script = 'for tool; do { "$tool" --version || "$tool" version; } 2>/dev/null | head -n 1; printf "\\0"; done';
  const grant = { mounts: [], cwd: '/tmp', env: {}, programs: tools, limits: DEFAULT_LIMITS };
  const answers = (await runToEnd(sandbox, ['sh', '-c', script, 'sh', ...tools], grant)).stdout.split('\0');
  return Object.fromEntries(
    tools.flatMap((tool, index) => {
      const version = /\d+(\.\d+)+/.exec(answers[index] ?? '')?.[0];
      return version ? [[basename(tool), version]] : [];
    }),
  );
}
