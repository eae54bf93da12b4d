// A person's words on work that is under way: an answer, or an amendment.

import { type Project, requireRepository, whoIsAsking } from '../../kernel/project.ts';
import { addTasks, idLike, requireText } from '../../tasks/add.ts';
import { Backlog } from '../../tasks/backlog.ts';
import { requireNothingLeftBehind } from '../../tasks/left-behind.ts';
import { withLandingsSettled } from '../../tasks/settle.ts';
import type { Task } from '../../tasks/task.ts';
import { AssayError } from '../../util/errors.ts';
import { AT_REST, change, requireLatest } from '../actions.ts';
import { answersTo } from '../lanes/brief.ts';

export interface Speaker {
  /** Only if this attempt, the one that was read, is still the latest and has not landed. */
  attempt?: number;
  /** An agent may do no more than it could by adding a task of its own. */
  isAgent?: boolean;
}

export async function answerTask(project: Project, id: string, text: string, speaker: Speaker = {}): Promise<Task> {
  requireText(text, 'answer');
  const task = new Backlog(project).get(id);
  if (speaker.isAgent && hasWaiver(task))
    throw forPerson(`A person has waived a rule for task ${id}, so only they can answer.`);
  if (task.state === 'needs-answer') await requireNothingLeftBehind(requireRepository(project), task);
  const by = speaker.isAgent ? 'an agent over MCP' : await whoIsAsking(project);
  return project.log.transaction(() => {
    requireLatest(project, id, speaker.attempt);
    return change(project, 'answered', ['needs-answer'], { type: 'task.answered', task: id, text, by });
  });
}

/** Returns the task that carries the amendment: a new one, if this one has landed. */
export function amendTask(project: Project, id: string, note: string, speaker: Speaker = {}): Promise<Task> {
  requireText(note, 'amendment');
  return withLandingsSettled(project, async () => {
    const task = new Backlog(project).get(id);
    if (task.state === 'landed' && speaker.attempt === undefined) return followUp(project, task, note, speaker);
    if (speaker.isAgent) throw forPerson(`Task ${id} has not landed, so only a person can amend it.`);
    await requireNothingLeftBehind(requireRepository(project), task);
    return project.log.transaction(() => {
      requireLatest(project, id, speaker.attempt);
      return change(project, 'amended', AT_REST, { type: 'task.amended', task: id, note });
    });
  });
}

/** It is worked as the first was. Approvals in advance and tests were for that change, and stay with it. */
async function followUp(project: Project, first: Task, prompt: string, { isAgent }: Speaker): Promise<Task> {
  const asked = [...(first.follows?.asked ?? []), first.prompt, ...first.notes, ...answersTo(first)];
  const [task] = await addTasks(project, [
    {
      ...first.options,
      ...((isAgent || first.reverts) && { proof: undefined, exam: undefined, attempts: undefined }),
      id: idLike(new Backlog(project), first.id, 'amend'),
      prompt,
      mayEdit: [],
      after: [first.id],
      follows: { task: first.id, asked },
    },
  ]);
  return task as Task;
}

function hasWaiver({ options: { mayEdit, proof, exam } }: Task): boolean {
  return mayEdit.length > 0 || proof === 'unchanged' || exam === false;
}

function forPerson(message: string): AssayError {
  return new AssayError('needs-person', message, { exitCode: 1 });
}
