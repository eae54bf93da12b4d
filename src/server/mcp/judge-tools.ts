import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import * as z from 'zod/mini';
import { doorTo, LEFT_OUT } from '../../assay.ts';
import { heldoutPaths, policyAt } from '../../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { forAgent } from '../../kernel/reason.ts';
import type { Evidence } from '../../kernel/receipts/evidence.ts';
import { buildForAgent, buildModules } from '../../modules/build.ts';
import { openWorkspace } from '../../modules/workspace.ts';
import { described } from '../../util/arguments.ts';
import { receiptView } from '../dashboard/views.ts';
import { addTool, type ToolCall } from './tool.ts';

const revision = z.strictObject({
  revision: z.optional(described(z.string(), 'A commit, as git names one. The default is HEAD.')),
});

/** How many held-out tests pass is a score to climb, so an agent learns only that they failed. */
export function withoutHeldout<E extends Evidence>({ heldout: _, ...evidence }: E): Omit<E, 'heldout'> {
  return evidence;
}

export function addJudgeTools(server: McpServer, project: Project, folder: string): void {
  addTool(server, 'assay_judge_commit', {
    description:
      "Judge a commit in a sandbox, by the target branch's policy and tests, and sign a receipt for the verdict. " +
      'It lands nothing. Uncommitted changes are not judged.',
    // It takes no base: whoever chose the base would choose the policy.
    input: revision,
    readOnly: false,
    run: (input, call) => judgeRevision(project, input.revision, call),
  });
  addTool(server, 'assay_judge_worktree', {
    description:
      "Judge the checkout with its uncommitted changes in a sandbox, by the target branch's policy and tests. " +
      'It changes nothing and signs nothing.',
    input: z.strictObject({}),
    readOnly: true,
    async run(_, { signal, progress }) {
      const { reasons, evidence, ...judged } = await doorTo(project).judge.worktree({ signal, onStep: progress });
      return { ...judged, reasons: forAgent(reasons), evidence: withoutHeldout(evidence) };
    },
  });

  addTool(server, 'assay_verify_receipt', {
    description:
      "Check a commit's receipt against the target branch's keys. If it is valid, predicate.verdict says " +
      'whether the commit was admitted, or still needs approval.',
    input: revision,
    readOnly: true,
    async run(input) {
      const view = await receiptView(doorTo(project), input.revision ?? 'HEAD');
      return view.valid ? { ...view, predicate: withoutHeldout(view.predicate) } : view;
    },
  });
  addTool(server, 'assay_build_modules', {
    description: 'Judge modules against their contracts, and make what is admitted live. Unchanged ones cost nothing.',
    input: z.strictObject({ names: z.optional(described(z.array(z.string()), 'The default is every module.')) }),
    readOnly: false,
    async run({ names }, { signal, progress }) {
      const workspace = await openWorkspace(folder);
      const built = buildModules(workspace, { names, signal, onJudged: ({ name }) => progress(name) });
      return buildForAgent(await built.finally(() => workspace.project.close()));
    },
  });
}

async function judgeRevision(project: Project, revision: string | undefined, call: ToolCall): Promise<object> {
  const judged = await doorTo(project).judge.commit(revision, { signal: call.signal, onStep: call.progress });
  const { commit, base, verdict, reasons, evidence, uncommitted: edits } = judged;
  const isHeldout = heldoutPaths(await policyAt(requireRepository(project), base));
  const leftOut = {
    uncommitted: edits.filter((path) => !isHeldout(path)),
    ...(edits.length > 0 && { note: LEFT_OUT }),
  };
  return { commit, base, verdict, ...leftOut, reasons: forAgent(reasons), evidence: withoutHeldout(evidence) };
}
