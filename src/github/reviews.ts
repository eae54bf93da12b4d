// What reviewers have said of a task's pull request. Anyone can review a public one, so only those who may push are heard.
import { requireRepository } from '../kernel/project.ts';
import { leftBehind } from '../tasks/left-behind.ts';
import { logIntent, note, type PullTurn } from './context.ts';
import type { Review, ReviewComment } from './github.ts';

const MAX_NOTE_LENGTH = 20_000;
const QUOTED_LINES = 4;
const INTRO = 'Reviewers of the pull request wrote the following. Make the changes that they ask for, and no others.';

export async function reviewsByWriters({ github }: PullTurn, number: number): Promise<Review[]> {
  const reviews = await github.reviews(number);
  const writers = new Set<string>();
  for (const by of new Set(reviews.map(({ by }) => by))) if (await github.mayPush(by)) writers.add(by);
  return reviews.filter(({ by }) => writers.has(by));
}

/** Those whose last verdict is this one. A plain comment changes no verdict. */
export function reviewersWho(state: 'APPROVED' | 'CHANGES_REQUESTED' | 'DISMISSED', reviews: Review[]): string[] {
  const verdicts = new Map(reviews.filter((one) => one.state !== 'COMMENTED').map((one) => [one.by, one.state]));
  return [...verdicts.keys()].filter((by) => verdicts.get(by) === state);
}

/** Amends the task with the reviews that it has not heard yet. Returns whether there were any. */
export async function amendByReviews(turn: PullTurn, number: number, reviews: Review[]): Promise<boolean> {
  const { task } = turn.admission;
  const fresh = reviews.filter(
    ({ id, by, state }, at) =>
      ['CHANGES_REQUESTED', 'COMMENTED'].includes(state) &&
      !task.pull?.heard?.includes(id) &&
      !reviews.slice(at).some((later) => later.by === by && later.state === 'APPROVED'),
  );
  const comments = fresh.length > 0 ? await turn.github.reviewComments(number) : [];
  const said = fresh.flatMap(({ id, by, body }) => [
    ...(body.trim() ? [`${by}: ${body}`] : []),
    ...comments.filter(({ review }) => review === id).map((comment) => describeComment(by, comment)),
  ]);
  if (said.length === 0) return false;
  const text = [INTRO, ...said].join('\n\n').replaceAll('\r\n', '\n');
  const obstacle = await leftBehind(requireRepository(turn.project), task);
  if (obstacle) note(turn, 'held', obstacle);
  else {
    const whole = text.length > MAX_NOTE_LENGTH ? `${text.slice(0, MAX_NOTE_LENGTH)}\n[cut short]` : text;
    logIntent(turn, { type: 'task.amended', task: task.id, note: whole, reviews: fresh.map(({ id }) => id) });
  }
  return true;
}

/** The lines of the diff end with the one that the comment is on. */
function describeComment(by: string, { path, line, diff, body }: ReviewComment): string {
  const quoted = diff.split('\n').slice(1).slice(-QUOTED_LINES);
  return [`${by}, on ${path}${line ? `:${line}` : ''}:`, ...quoted.map((one) => `> ${one}`), body].join('\n');
}
