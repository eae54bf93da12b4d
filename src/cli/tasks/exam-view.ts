import type { TaskDetail } from '../../tasks/detail.ts';
import { plural } from '../ui/format.ts';
import { renderReasons } from '../ui/reasons.ts';
import { indent, oneLine, printable, style } from '../ui/style.ts';
import { cost } from './words.ts';

const ARGUMENT_LINES = 12;

/** All that it takes to say whether the work or the exam is wrong. `answers` says how to give each answer. */
export function renderQuestion(
  { id, prompt, question }: Pick<TaskDetail, 'id' | 'prompt' | 'question'>,
  answers = { wrong: `\`assay task approve ${id}\``, right: `\`assay task retry ${id}\`` },
): string | undefined {
  if (!question) return undefined;
  const argument = (text = 'Nothing.') => {
    const lines = printable(text).trim().split('\n');
    return lines.length > ARGUMENT_LINES ? [...lines.slice(0, ARGUMENT_LINES), '… the rest is in --json'] : lines;
  };
  const part = (title: string, body: string) => `${style.bold(title)}\n${indent(body)}`;
  return [
    part('You asked', printable(prompt.trim())),
    part('The work fails its exam', renderReasons(question.failures)),
    part('The worker says', argument(question.worker).join('\n')),
    part('The examiner says', argument(question.examiner).join('\n')),
    `If the test is wrong, ${answers.wrong} lands the work without it. If it is right, ${answers.right}.`,
  ].join('\n\n');
}

export function renderExam({ exam }: TaskDetail): string | undefined {
  if (!exam) return undefined;
  const { agent, model, tests, hidden, proof, usage, refused = [] } = exam;
  const facts = [oneLine(model ? `${agent} (${model})` : agent), cost(usage)].filter(Boolean).join(', ');
  const counts = tests > 0 ? `${plural(tests, 'test')}, ${hidden} hidden from the worker` : 'no tests';
  const unchanged = proof === 'unchanged' ? '; the examiner expects no change in behaviour' : '';
  const state = proof ? counts + unchanged : style.yellow('rejected');
  const why = refused.map(
    (reasons, index) =>
      `${style.dim(`Assay rejected the examiner's try ${index + 1}:`)}\n${indent(renderReasons(reasons, { brief: true }))}`,
  );
  return [`${style.bold('Exam')} ${state}  ${style.dim(facts)}`, ...why.map((text) => indent(text))].join('\n');
}
