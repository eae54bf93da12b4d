import { NATIVE_AGENTS } from '../kernel/policy/agents.ts';
import type { Policy } from '../kernel/policy/policy.ts';
import { AssayError } from '../util/errors.ts';
import { didYouMean } from '../util/suggest.ts';

/** Undefined where the policy has an agent of that name, installed or not. */
export function unknownAgent({ agents }: Pick<Policy, 'agents'>, name: string | undefined): AssayError | undefined {
  const known = [...new Set([...NATIVE_AGENTS, ...Object.keys(agents)])];
  if (name === undefined || known.includes(name)) return undefined;
  return new AssayError('unknown-agent', `There is no agent "${name}".`, {
    hint: didYouMean(name, known) ?? `${howToDefine(name)} Or choose one of: ${known.join(', ')}.`,
  });
}

export function howToDefine(name: string): string {
  return `Give it a \`command\` under [agents.${name}] in assay.toml.`;
}
