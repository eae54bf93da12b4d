import { type Door, LEFT_OUT, openAssay } from '../../assay.ts';
import { listed } from '../../judge/steps/reasons.ts';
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
  const onStep = (step: string) => process.stderr.isTTY && printAside(errorStyle.dim(`${step}…`));
  const { judge } = await openAssay();
  const judged = await judge.commit(revision, { base: options.base, signal: interruptSignal(), onStep });
  report(options, judged, () => render(judged));
  process.exitCode = OUTCOMES[judged.verdict].exitCode;
}

function render(judged: Awaited<ReturnType<Door['judge']['commit']>>): string {
  const { commit, base, verdict: outcome, reasons, evidence, uncommitted } = judged;
  const ranToTheEnd = outcome === 'admitted' || outcome === 'needs-approval';
  const rows = [
    ...(ranToTheEnd && evidence.known ? [['evidence', evidence.known]] : []),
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
