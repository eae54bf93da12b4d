import { judgeExtensions } from '../../compose.ts';
import { type CommitRange, findRange, judgeCommit, LEFT_OUT, uncommittedBeside } from '../../judge/commit.ts';
import { listed } from '../../judge/steps/reasons.ts';
import type { Verdict } from '../../judge/verdict.ts';
import { policyAt } from '../../kernel/policy/policy.ts';
import { Project, requireRepository } from '../../kernel/project.ts';
import { openSandbox } from '../../sandbox/open.ts';
import { acceptedOn } from '../../tasks/accepted.ts';
import { falseAlarms } from '../../tasks/false-alarms.ts';
import { recordFindings } from '../../tasks/incidents/record.ts';
import { interruptSignal } from '../interrupt.ts';
import { describeCheck } from '../kernel/receipt-view.ts';
import { short, table } from '../ui/format.ts';
import { printAside, type Reporting, report } from '../ui/output.ts';
import { renderReasons } from '../ui/reasons.ts';
import { errorStyle, indent, oneLine, style } from '../ui/style.ts';

const OUTCOMES = {
  admitted: { word: () => style.green('Admitted'), exitCode: 0 },
  'needs-approval': { word: () => style.yellow('Needs approval'), exitCode: 1 },
  refused: { word: () => style.red('Refused'), exitCode: 1 },
  error: { word: () => style.red('Could not judge'), exitCode: 2 },
};

export async function run(revision: string | undefined, options: Reporting & { base?: string }): Promise<void> {
  const project = await Project.open();
  const repository = requireRepository(project);
  const pair = await findRange(repository, revision, options.base);
  const sandbox = await openSandbox(project, await policyAt(repository, pair.base));
  const onStep = (step: string) => process.stderr.isTTY && printAside(errorStyle.dim(`${step}…`));
  const context = { project, sandbox, extensions: judgeExtensions, signal: interruptSignal(), onStep };
  const uncommitted = await uncommittedBeside(repository, pair.commit);
  const verdict = await judgeCommit(pair, context, await acceptedOn(pair.base, context), falseAlarms(project));
  recordFindings(project, { commit: pair.commit, evidence: project.store.putJson(verdict) }, verdict);
  const { outcome, reasons, evidence } = verdict;
  report(options, { ...pair, verdict: outcome, reasons, evidence, uncommitted }, () =>
    render(pair, verdict, uncommitted),
  );
  process.exitCode = OUTCOMES[outcome].exitCode;
}

function render({ commit, base }: CommitRange, { outcome, reasons, evidence }: Verdict, uncommitted: string[]): string {
  const ranToTheEnd = outcome === 'admitted' || outcome === 'needs-approval';
  const rows = [
    ...evidence.checks.map((check) => ['check', describeCheck(check)]),
    ...(evidence.heldout ? [['held-out', `${evidence.heldout.passed} passed, ${evidence.heldout.failed} failed`]] : []),
    ...evidence.steps.flatMap(({ step, status, note }) =>
      ranToTheEnd && note ? [[step, status === 'passed' ? note : `${status}: ${note}`]] : [],
    ),
  ];
  return [
    `${OUTCOMES[outcome].word()}: commit ${short(commit)}, against ${short(base)}.`,
    uncommitted.length > 0 && `${style.yellow(LEFT_OUT)}\n${indent(listed(uncommitted.map((path) => oneLine(path))))}`,
    renderReasons(reasons),
    indent(table(rows.map(([label = '', text = '']) => [style.dim(label), oneLine(text, 200)]))),
    outcome === 'error' ? '' : `The receipt is signed: assay receipt show ${short(commit)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
