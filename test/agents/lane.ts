import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { openAgent } from '../../src/agents/open.ts';
import { runAgent } from '../../src/agents/run.ts';
import { parsePolicy } from '../../src/kernel/policy/policy.ts';
import { DEFAULT_LIMITS, WORKDIR } from '../../src/sandbox/grant.ts';
import { openSandbox } from '../../src/sandbox/open.ts';
import { findProgram } from '../../src/util/programs.ts';

/** Makes this process the rig's user, with none of the machine's own variables left. */
export function becomeUser(rig, env = {}) {
  for (const name of Object.keys(process.env)) if (!name.startsWith('VITEST')) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries({ ...rig.env, ...env })) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

/** A PATH with these of the machine's programs and no others, so that an agent installed on it is never found. */
export function pathWithOnly(rig, ...programs) {
  const folder = rig.folder('only', {});
  for (const name of programs) symlinkSync(findProgram(name), join(folder, name));
  return folder;
}

export const policyOf = (toml) => parsePolicy(Buffer.from(toml));

export const commandAgent = (script, more = '') =>
  `agent = "mine"\n[agents.mine]\ncommand = ${JSON.stringify(['sh', '-c', script])}\n${more}`;

/** Runs the policy's agent in the real sandbox, with the rig's folder as its lane. */
export async function runInLane(rig, toml, { env, limits, onEvent, ...assignment } = {}) {
  const project = await rig.project();
  becomeUser(rig, env);
  const policy = policyOf(toml);
  const events = [];
  const run = await runAgent(openAgent(policy), await openSandbox(project, policy), {
    brief: 'Do the work.',
    mounts: [{ access: 'write', source: rig.dir, target: WORKDIR }],
    limits: { ...DEFAULT_LIMITS, ...limits },
    onEvent(event) {
      events.push(event);
      onEvent?.(event);
    },
    ...assignment,
  });
  const textOf = (kind) => events.flatMap((event) => (event.kind === kind ? [event.text] : [])).join('\n');
  return { ...run, events, textOf };
}
