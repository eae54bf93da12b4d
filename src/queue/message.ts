// A landing commit's message. Git, GitHub and Assay itself all obey what they find in one, and an agent's may order nothing.
import { type Task, titleOf } from '../tasks/task.ts';

const MAX_SUBJECT_LENGTH = 100;
const MAX_BODY_LENGTH = 5000;
const OWN_TRAILER = /^\s*assay-[\w-]*\s*:/i;
/** A person's word, an order to CI or to a review tool, or the claim by which a task counts as undone. */
const FOREIGN_ORDER = /^\s*([\w-]+-by|skip-checks|change-id)\s*:|this reverts commit/i;
/** Git takes the rest for a patch or cuts it off, and the real trailer with it. */
const ENDS_MESSAGE = /^(---(\s|$)|diff -|Index: |\S+ -+ >8 -+$)/;

/** Without a usable proposal, the prompt is the message. */
export function messageFor(task: Task, proposed = ''): string {
  const { id, issue } = task;
  // A revert's prompt says which commit it takes back.
  const parts = (task.reverts ? undefined : fromAgent(proposed)) ?? fromPrompt(task);
  return `${[...parts, issue && `Closes #${issue}`, `Assay-Task: ${id}`].filter(Boolean).join('\n\n')}\n`;
}

function fromAgent(proposed: string): string[] | undefined {
  const text = withoutCommands(
    proposed.replace(/\r\n?|[\u2028\u2029]/g, '\n').replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, ''),
  );
  const [subject = '', ...lines] = withoutLines(text, [OWN_TRAILER, FOREIGN_ORDER, ENDS_MESSAGE]).split('\n');
  const body = lines.join('\n').replace(/^\n+/, '');
  // A rebase would fold a "fixup!" into another commit.
  const isSubject =
    /\p{L}/u.test(subject) && subject.length <= MAX_SUBJECT_LENGTH && !/^(fixup|squash|amend)!/.test(subject);
  return isSubject ? [subject, body.length > MAX_BODY_LENGTH ? '' : body] : undefined;
}

/** Anyone may have written an issue, so only its title is taken. An agent may have written any prompt. */
function fromPrompt(task: Task): string[] {
  const unwanted = task.reverts ? [OWN_TRAILER] : [OWN_TRAILER, FOREIGN_ORDER, ENDS_MESSAGE];
  const prompt = withoutSkips(withoutLines(task.prompt, unwanted)) || `Task ${task.id}`;
  const subject = titleOf({ prompt });
  if (task.issue) return [withoutCommands(subject.replace(/[[\]@]/g, ''))];
  return [subject, prompt.startsWith(subject) ? prompt.slice(subject.length).trim() : prompt];
}

function withoutLines(text: string, unwanted: RegExp[]): string {
  const lines = text.split('\n').map((line) => line.trimEnd());
  return lines
    .filter((line) => !unwanted.some((pattern) => pattern.test(line)))
    .join('\n')
    .trim();
}

function withoutSkips(text: string): string {
  return text.replace(/\[+((?:\w+[ _-])?skip(?:[ _-]\w+)?|no[ _-]ci)\]+/gi, '$1');
}

/** These would skip workflows, notify people and close issues. */
function withoutCommands(text: string): string {
  return withoutSkips(text)
    .replace(/(?<![\w`@])@+([\w/.-]*\w)/g, '`@$1`')
    .replace(/\b(close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?=:?\s*(?:\S{0,200}#\d|GH-\d|https?:))/gi, '$1 issue');
}
