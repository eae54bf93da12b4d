import { requireModel } from '../../agents/model.ts';
import { openAgent } from '../../agents/open.ts';
import { propose } from '../../agents/propose.ts';
import type { Project } from '../../kernel/project.ts';
import { trusted } from '../../kernel/trust/trusted.ts';
import { AssayError } from '../../util/errors.ts';
import { codeIn } from '../../util/markdown.ts';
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
export async function repairerFor(project: Project, run: RunState): Promise<Repairer> {
  const { options, policy } = run;
  if (options.repair) return { name: 'handler', propose: options.repair };
  const agent = options.agent ?? policy.model?.agent;
  if (agent) return agentRepairer(project, run, agent);
  const model = requireModel(project, trusted(project, policy));
  return {
    name: model.name,
    propose: async ({ prompt, signal }) => codeIn(await model.ask({ system: SYSTEM, prompt, signal })),
  };
}

/** The agent works in a folder that holds the node's code and nothing else. */
function agentRepairer(project: Project, { sandbox, ...run }: RunState, agent: string): Repairer {
  const { store } = project;
  const policy = trusted(project, run.policy);
  const rewrite = async ({ language, code, prompt, signal }: RepairRequest) => {
    const file = FILES[language] ?? 'node.txt';
    const { ending, kept } = await propose(
      {
        agent,
        role: 'worker',
        brief: `${prompt}\n\nThe code is in ${file}. Put the new code there in its place.`,
        start: { files: { [file]: { digest: store.put(`${code}\n`) } } },
        keep: { globs: [file], maxBytes: LIMITS.codeBytes },
        limits: policy.limits,
        charge: { type: 'pipeline.spent', by: agent },
      },
      { project, policy, store, sandbox: await sandbox(), signal },
    );
    if ('message' in ending) throw new AssayError('agent-unavailable', ending.message);
    const left = kept?.files[file];
    return left && String(store.get(left.digest));
  };
  return { name: openAgent(policy, agent).name, propose: rewrite };
}
