import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import * as z from 'zod/mini';
import { judgeExtensions } from '../../compose.ts';
import { heldoutPaths, policyAt } from '../../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { forAgent } from '../../kernel/reason.ts';
import type { Evidence } from '../../kernel/receipts/evidence.ts';
import { buildForAgent, buildModules } from '../../modules/build.ts';
import { openWorkspace } from '../../modules/workspace.ts';
import { acceptedOn } from '../../tasks/accepted.ts';
import { recordFindings } from '../../tasks/incidents/record.ts';
import { receiptView } from '../dashboard/task.ts';
import { described } from '../input.ts';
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
  addTool(server, 'assay_verify_receipt', {
    description:
      "Check a commit's receipt against the target branch's keys. If it is valid, predicate.verdict says " +
      'whether the commit was admitted, or still needs approval.',
    input: revision,
    readOnly: true,
    async run(input) {
      const view = await receiptView(project, input.revision ?? 'HEAD');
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
  const { findRange, judgeCommit, LEFT_OUT, uncommittedBeside } = await import('../../judge/commit.ts');
  const { openSandbox } = await import('../../sandbox/open.ts');
  const repository = requireRepository(project);
  const pair = await findRange(repository, revision);
  const policy = await policyAt(repository, pair.base);
  const sandbox = await openSandbox(project, policy);
  const context = { project, sandbox, extensions: judgeExtensions, signal: call.signal, onStep: call.progress };
  const edits = await uncommittedBeside(repository, pair.commit);
  const verdict = await judgeCommit(pair, context, await acceptedOn(pair.base, context));
  recordFindings(project, { commit: pair.commit, evidence: project.store.putJson(verdict) }, verdict);
  const { outcome, reasons, evidence } = verdict;
  const isHeldout = heldoutPaths(policy);
  const leftOut = {
    uncommitted: edits.filter((path) => !isHeldout(path)),
    ...(edits.length > 0 && { note: LEFT_OUT }),
  };
  return { ...pair, verdict: outcome, ...leftOut, reasons: forAgent(reasons), evidence: withoutHeldout(evidence) };
}
