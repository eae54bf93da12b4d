import { type Door, LEFT_OUT, openAssay } from '../../assay.ts';
import { listed } from '../../judge/steps/reasons.ts';
import { AssayError } from '../../util/errors.ts';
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

export async function run(
  revision: string | undefined,
  options: Reporting & { base?: string; worktree?: boolean },
): Promise<void> {
  if (options.worktree && revision !== undefined)
    throw new AssayError('usage', 'Name a commit or give --worktree, and not both.');
  const onStep = (step: string) => process.stderr.isTTY && printAside(errorStyle.dim(`${step}…`));
  const { judge } = await openAssay();
  const asked = { base: options.base, signal: interruptSignal(), onStep };
  const judged = await (options.worktree ? judge.worktree(asked) : judge.commit(revision, asked));
  report(options, judged, () => render(judged));
  process.exitCode = OUTCOMES[judged.verdict].exitCode;
}

function render(judged: Awaited<ReturnType<Door['judge']['commit' | 'worktree']>>): string {
  const { base, verdict: outcome, reasons, evidence } = judged;
  const { commit = undefined, uncommitted = [] } = 'commit' in judged ? judged : {};
  const closing = commit
    ? `The receipt is signed: assay receipt show ${short(commit)}`
    : 'Nothing was signed. For a receipt, commit and run `assay judge`.';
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
    `${OUTCOMES[outcome].word()}: ${commit ? `commit ${short(commit)}` : 'the checkout'}, against ${short(base)}.`,
    uncommitted.length > 0 && `${style.yellow(LEFT_OUT)}\n${indent(listed(uncommitted.map((path) => oneLine(path))))}`,
    renderReasons(reasons),
    indent(table(rows.map(([label = '', text = '']) => [style.dim(label), oneLine(text, 200)]))),
    outcome === 'error' ? '' : closing,
  ]
    .filter(Boolean)
    .join('\n\n');
}
