// All that waits for a person's answer, with no more of each change than is in question.
import type { Project } from '../kernel/project.ts';
import type { Reason } from '../kernel/reason.ts';
import { Backlog } from '../tasks/backlog.ts';
import { describeTask } from '../tasks/detail.ts';
import type { Task } from '../tasks/task.ts';
import { errorCode } from '../util/errors.ts';
import { patchOf } from './diff.ts';

const MAX_LINES = 60;
/** Their detail shows none of the change, and all of it is in doubt. */
const ABOUT_ALL = ['no-proof', 'lane-cut-short'];

export type Waiting = Awaited<ReturnType<typeof waitingOf>>;

/** The longest wait comes first. */
export async function waitingTasks(project: Project): Promise<{ waiting: Waiting[] }> {
  const backlog = new Backlog(project);
  const tasks = [...backlog.inState('needs-answer'), ...backlog.inState('needs-approval')].sort((a, b) =>
    a.since.localeCompare(b.since),
  );
  const waiting: Waiting[] = [];
  for (const task of tasks) waiting.push(await waitingOf(project, task));
  return { waiting };
}

async function waitingOf(project: Project, task: Task) {
  const { id, title, state, prompt, question, attempts, unjudged } = describeTask(project, task, 'person');
  const last = (state === 'needs-answer' ? unjudged : attempts).at(-1);
  const { number: attempt = 0, known, reasons = [], question: asks } = last ?? {};
  const { patch } = await patchOf(project, task, attempt).catch((error) => {
    if (errorCode(error) !== 'no-work') throw error;
    return { patch: '' };
  });
  const lines = hunksFor(reasons, String(patch)).split('\n');
  const rest = lines.length > MAX_LINES ? [`… and ${lines.length - MAX_LINES} more lines: read the whole diff.`] : [];
  const hunks = [...lines.slice(0, MAX_LINES), ...rest].join('\n');
  return { id, title, state, prompt, attempt, known, reasons, question, asks, hunks };
}

/** Most reasons quote their own lines. These are the hunks for those that do not. */
function hunksFor(reasons: Reason[], patch: string): string {
  const isAll = reasons.some(({ code }) => ABOUT_ALL.includes(code));
  const places = reasons.flatMap(({ where, detail }) => (where?.file && !detail ? where : []));
  // Only a line feed ends a line of a patch, whatever else a file holds.
  const files = patch.split(/(?<=\n)(?=diff --git )/).map((part) => {
    const [head = '', ...hunks] = part.split(/(?<=\n)(?=@@ )/);
    const name = head.slice('diff --git '.length, head.indexOf('\n'));
    const here = places.filter(({ file }) => name.startsWith(`a/${file} `) || name.endsWith(` b/${file}`));
    if (!name || (!isAll && here.length === 0)) return '';
    const atLines = hunks.filter((hunk) => here.some(({ line }) => !line || covers(hunk, line)));
    return `${name.replace(/^a\/(.*) b\/\1$/, '$1')}\n${(isAll || atLines.length === 0 ? hunks : atLines).join('')}`;
  });
  return files.join('').trimEnd();
}

function covers(hunk: string, line: number): boolean {
  const [, first, count = 1] = /\+(\d+)(?:,(\d+))?/.exec(hunk) ?? [];
  return line >= Number(first) && line < Number(first) + Number(count);
}
