import type { Evidence } from '../../kernel/receipts/evidence.ts';
import type { AttemptDetail, TaskDetail } from '../../tasks/detail.ts';
import { describeCheck, strengthRows } from '../kernel/receipt-view.ts';
import { duration, short } from '../ui/format.ts';
import { renderReasons } from '../ui/reasons.ts';
import { indent, oneLine, printable, style } from '../ui/style.ts';
import { renderExam, renderQuestion } from './exam-view.ts';
import { coloured, cost, describeEnding, describePull, nextStep } from './words.ts';

const CLAIM_LINES = 8;

/** What needs a person comes first, then the attempts from the newest back. */
export function renderTask(task: TaskDetail): string {
  const attempts = [...task.attempts, ...task.unjudged].sort((a, b) => b.number - a.number);
  const waiting = task.state === 'needs-approval' ? attempts[0] : undefined;
  const others = waiting?.reasons.filter(({ code }) => code !== 'exam-failed') ?? [];
  const parts = [
    headline(task),
    renderQuestion(task),
    others.length > 0 && `${style.bold('To approve:')}\n${indent(renderReasons(others))}`,
    !task.question &&
      task.prompt.trim() !== task.title &&
      `${style.bold('Prompt')}\n${indent(printable(task.prompt.trim()))}`,
    ...task.notes.map((note) => `${style.bold('Note')}\n${indent(printable(note))}`),
    ...attempts.map((attempt) => renderAttempt(task, attempt, attempt === waiting)),
    renderExam(task),
    !task.question && nextStep(task),
  ];
  return parts.filter(Boolean).join('\n\n');
}

export function headline(task: TaskDetail): string {
  const where = [task.commit && `as ${short(task.commit)}`, task.onto && `onto ${oneLine(task.onto)}`].filter(Boolean);
  const facts = [[coloured(task.state), where.join(', ')].join(' ').trim(), cost(task.usage)]
    .filter(Boolean)
    .join(', ');
  // That it waits for a wave is said last, as the next step.
  const waits =
    task.waitsFor?.on === 'wave' || task.attempts.at(-1)?.verdict === 'error' ? undefined : task.waitsFor?.why;
  const why = printable([task.why, waits].filter(Boolean).join('\n'));
  const pull = task.pull && `Pull request ${describePull(task.pull)}  ${style.dim(oneLine(task.pull.url ?? '', 200))}`;
  const title = `${style.bold(task.id)} ${facts}: ${oneLine(task.title)}`;
  const known = ['landed', 'admitted', 'needs-approval'].includes(task.state) && task.attempts.at(-1)?.known;
  return [
    title,
    ...[known && `Evidence: ${oneLine(known, 300)}.`, pull, why].flatMap((line) =>
      line ? indent(line.trimEnd()) : [],
    ),
  ].join('\n');
}

function renderAttempt(task: TaskDetail, attempt: AttemptDetail, reasonsShown: boolean): string {
  const {
    number,
    stage,
    agent,
    model,
    started,
    ended,
    verdict,
    reasons,
    evidence,
    ending,
    claim,
    gaveUp,
    returned,
    approvedBy,
  } = attempt;
  const facts = [
    task.options.stages && stage.toUpperCase(),
    oneLine(model ? `${agent} (${model})` : agent),
    `base ${short(attempt.base)}`,
    attempt.from && `from attempt ${attempt.from}`,
    ended && duration(Date.parse(ended) - Date.parse(started)),
    cost(attempt.usage),
  ];
  const labelled = (label: string, text: string | undefined) => text && `${style.dim(label)}\n${indent(text)}`;
  const body = [
    ending && describeEnding(ending),
    attempt.answer && labelled('The agent asked:', printable(attempt.question ?? '')),
    attempt.answer && labelled(`${oneLine(attempt.answer.by)} answered:`, printable(attempt.answer.text)),
    labelled('The agent gave up:', gaveUp && excerpt(gaveUp)),
    labelled('The agent disputed the exam:', attempt.dispute && excerpt(attempt.dispute)),
    labelled('The agent claimed:', claim && excerpt(claim)),
    labelled('It proposed this commit message:', attempt.message && printable(attempt.message.trim())),
    labelled(
      'Assay saw:',
      [evidence && renderEvidence(evidence), !reasonsShown && renderReasons(reasons)].filter(Boolean).join('\n'),
    ),
    labelled(
      'It also left this work, which was not judged (`git show COMMIT`):',
      attempt.aside?.map(({ name, commit }) => `${short(commit)} ${oneLine(name)}`).join('\n'),
    ),
    approvedBy && `Approved by ${oneLine(approvedBy)}.`,
    labelled('The merge queue sent it back:', returned && renderReasons(returned)),
  ];
  const title = `${style.bold(`Attempt ${number}`)} ${coloured(verdict ?? (ended ? 'not judged' : 'running'))}`;
  return [
    `${title}  ${style.dim(facts.filter(Boolean).join(', '))}`,
    ...body.flatMap((part) => (part ? indent(part) : [])),
  ].join('\n');
}

function renderEvidence({ known, checks, heldout, steps, strength }: Evidence): string {
  const marked = steps.map(({ step, status }) => (status === 'passed' ? step : `${step} (${status})`));
  const lines = [
    ...(known ? [known] : []),
    ...checks.map((check) => `check ${describeCheck(check)}`),
    ...(heldout ? [`held-out: ${heldout.passed} passed, ${heldout.failed} failed`] : []),
    ...strengthRows(strength).map((row) => oneLine(row.join(': '), 300)),
    `steps: ${marked.join(', ')}`,
  ];
  return printable(lines.join('\n'));
}

function excerpt(text: string): string {
  const lines = text.trim().split('\n');
  return [
    ...(lines.length > CLAIM_LINES ? ['…'] : []),
    ...lines.slice(-CLAIM_LINES).map((line) => oneLine(line, 300)),
  ].join('\n');
}
