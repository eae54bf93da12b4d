import { readFileSync, writeFileSync } from 'node:fs';
import { lstat } from 'node:fs/promises';
import { join } from 'node:path';
import { boundsFor } from '../../agents/bounds.ts';
import type { Oversight } from '../../agents/oversight.ts';
import { withScratch } from '../../kernel/scratch.ts';
import { trusted } from '../../kernel/trust/trusted.ts';
import { WORKDIR } from '../../sandbox/grant.ts';
import { AssayError } from '../../util/errors.ts';
import { Redactor } from '../../util/redact.ts';
import { codeIn } from '../fences.ts';
import { LIMITS } from '../limits.ts';
import type { RepairHandler, RepairRequest, RunState } from '../run/state.ts';

const SYSTEM =
  'You repair one step of a data pipeline. Answer with the whole new code in one fenced block, and nothing else.';
const FILES: Record<string, string> = { PYTHON: 'node.py', JS: 'node.js', SHELL: 'node.sh' };

export interface Repairer {
  name: string;
  propose: RepairHandler;
}

/** The handler that the caller gave, else the agent that was named, else the model. Throws if there is none. */
export async function repairerFor(run: RunState): Promise<Repairer> {
  const { options, policy } = run;
  if (options.repair) return { name: 'handler', propose: options.repair };
  const oversight = await run.oversee?.(policy.limits);
  if (!oversight) throw new AssayError('no-model', 'This run asks no agent or model.');
  const agent = options.agent ?? policy.model?.agent;
  if (agent) return agentRepairer(run, agent, oversight);
  const model = oversight.model((await import('../../agents/model.ts')).requireModel(trusted(run.project, policy)));
  return {
    name: model.name,
    propose: async ({ prompt, signal }) => codeIn(await model.ask({ system: SYSTEM, prompt, signal })),
  };
}

/** The agent works in a folder that holds the node's code and nothing else. */
async function agentRepairer(run: RunState, name: string, oversight: Oversight): Promise<Repairer> {
  const agent = oversight.agent(
    (await import('../../agents/open.ts')).openAgent(trusted(run.project, run.policy), name),
  );
  const propose = ({ language, code, prompt, signal }: RepairRequest) =>
    withScratch('repair', async (folder) => {
      const file = FILES[language] ?? 'node.txt';
      writeFileSync(join(folder, file), `${code}\n`);
      const { ending } = await agent.run(await run.sandbox(), {
        brief: `${prompt}\n\nThe code is in ${file}. Put the new code there in its place.`,
        mounts: [{ access: 'write', source: folder, target: WORKDIR }],
        ...boundsFor(run.policy.limits),
        signal,
      });
      if ('message' in ending) throw new AssayError('agent-unavailable', ending.message);
      const proposal = await readLeftFile(join(folder, file));
      return proposal && new Redactor(agent.credentials()).redact(proposal);
    });
  return { name: agent.name, propose };
}

/** The agent is dead by now, but what it left may be a link to a file of the user's. */
async function readLeftFile(path: string): Promise<string | undefined> {
  const stat = await lstat(path).catch(() => undefined);
  return stat?.isFile() && stat.size <= LIMITS.codeBytes ? readFileSync(path, 'utf8') : undefined;
}
