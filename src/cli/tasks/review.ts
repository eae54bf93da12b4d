import { type Door, openAssay } from '../../assay.ts';
import type { Waiting } from '../../fleet/waiting.ts';
import { AssayError, errorCode } from '../../util/errors.ts';
import { type Keys, openKeys } from '../ui/keys.ts';
import { print, type Reporting, report } from '../ui/output.ts';
import { renderReasons } from '../ui/reasons.ts';
import { indent, oneLine, printable, style } from '../ui/style.ts';
import { renderQuestion } from './exam-view.ts';
import { watched } from './wave.ts';

const TO_APPROVE = ['[a] approve  [b] send back  [s] skip  [d] whole diff  [q] quit', 'absdq'] as const;
const TO_ANSWER = ['[r] reply  [s] skip  [d] whole diff  [q] quit', 'rsdq'] as const;
const NOTHING = 'Nothing waits for your approval.';

/** Each answer is recorded as it is given, so that stopping at any point loses nothing. */
export async function review(options: Reporting): Promise<void> {
  const assay = await openAssay();
  const { waiting } = await assay.internal.waiting();
  if (options.json || waiting.length === 0) return report(options, { waiting }, () => NOTHING);

  const keys = openKeys();
  const approved = await walk(assay, waiting, keys)
    .catch((error) => {
      if (errorCode(error) !== 'interrupted') throw error;
      process.exitCode = 130;
      print('Interrupted. Your answers so far are kept.');
    })
    .finally(keys.close);
  // One approval of a failing test frees the other tasks that waited only for it.
  const only = approved ? (await inStates(assay, waiting))('admitted') : [];
  if (only.length > 0) {
    const exitCode = process.exitCode;
    print((await watched(assay, { only, lanes: 0 })).words);
    process.exitCode ||= exitCode;
  }
  print(`\n${await whatIsLeft(assay, waiting)}`);
}

/** Returns whether anything was approved. Once the input has ended, the rest is only shown. */
async function walk(assay: Door, waiting: Waiting[], keys: Keys): Promise<boolean> {
  let isApproved = false;
  for (const [index, task] of waiting.entries()) {
    if ((await assay.tasks.show(task.id)).state !== task.state) continue;
    print(`${index > 0 ? '\n' : ''}${renderWaiting(task, `${index + 1} of ${waiting.length}`)}\n`);
    const key = await decide(assay, task, keys).catch((error) => {
      // The task has moved on, or cannot be approved as it stands. The others still can.
      if (!(error instanceof AssayError) || error.exitCode !== 1 || error.code === 'interrupted') throw error;
      process.exitCode = 1;
      print(style.red(printable(error.message)));
    });
    if (key === 'q') break;
    isApproved ||= key === 'a';
  }
  return isApproved;
}

async function decide({ tasks }: Door, { id, attempt, asks }: Waiting, keys: Keys): Promise<string | undefined> {
  const [question, allowed] = asks ? TO_ANSWER : TO_APPROVE;
  for (;;) {
    const key = await keys.key(style.bold(question), allowed);
    if (key === 'd') print(`${colouredDiff((await tasks.diff(id, { attempt })).diff)}\n`);
    else if (key === 'b' || key === 'r') {
      const what = asks ? 'Your answer' : 'A note for the agent';
      const text = (await keys.line(`${what} (or Enter to go back):`))?.trim();
      if (!text) continue;
      await (asks ? tasks.answer : tasks.amend)(id, text, { attempt });
      print(asks ? `Answered ${id}.` : `Sent ${id} back.`);
      return key;
    } else {
      if (key === 'a') print(`Approved ${(await tasks.approve(id, { attempt })).id}.`);
      return key;
    }
  }
}

function renderWaiting(task: Waiting, place: string): string {
  const { id, title, attempt, known, reasons, hunks, asks } = task;
  const body = [
    asks && `Its agent asks: ${printable(asks)}`,
    known && `Evidence: ${oneLine(known, 300)}.`,
    renderReasons(reasons.filter(({ code }) => code !== 'exam-failed')),
    colouredDiff(hunks),
    renderQuestion(task, { wrong: 'approving', right: 'send it back' }),
  ];
  return [
    `${style.bold(id)}: ${oneLine(title)}  ${style.dim(`${place}, attempt ${attempt}`)}`,
    indent(body.filter(Boolean).join('\n\n')),
  ].join('\n');
}

function colouredDiff(diff: string): string {
  return printable(diff).replace(/^\+.*/gm, style.green).replace(/^-.*/gm, style.red).trimEnd();
}

async function inStates(assay: Door, shown: Waiting[]): Promise<(...states: string[]) => string[]> {
  const ids = new Set(shown.map(({ id }) => id));
  const { tasks } = await assay.tasks.list();
  return (...states) => tasks.flatMap(({ id, state }) => (ids.has(id) && states.includes(state) ? id : []));
}

async function whatIsLeft(assay: Door, shown: Waiting[]): Promise<string> {
  const idsIn = await inStates(assay, shown);
  const { counts } = await assay.tasks.status(1);
  const [waits, goesOn] = [counts['needs-approval'] + counts['needs-answer'], idsIn('queued', 'admitted')];
  const lines = [
    waits > 0 ? `${waits} still ${waits === 1 ? 'waits' : 'wait'} for \`assay review\`.` : NOTHING,
    goesOn.length > 0 && `\`assay wave\` goes on with ${goesOn.join(', ')}.`,
  ];
  return lines.filter(Boolean).join(' ');
}
