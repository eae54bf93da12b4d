import { OUTBOX, PLAN_FILE, QUESTION_FILE } from '../../agents/assignment.ts';
import type { CommitId } from '../../kernel/git/repository.ts';
import type { Policy } from '../../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { Backlog } from '../../tasks/backlog.ts';
import { titleOf } from '../../tasks/task.ts';
import { bulleted, describeChecks, section, userRules } from '../lanes/brief.ts';

const TASKS_SHOWN = 100;

const RULES = [
  'You are the planner. Read the project in the current folder, which is read-only, and split the goal into tasks. Do not do them.',
  'Make each task small: one change of behaviour that a test can show, after which all checks pass. A small goal is one task.',
  'Each goes to an agent that sees only its prompt and the project, and to an examiner that writes tests from the prompt alone. So each prompt must give every name, format and edge case that matters, and no task is only for tests.',
  '`owns` lists the only paths that a task may change: its code, the folders for its tests, its documentation, and the manifest and lock file if it needs a package. Tasks run side by side unless these overlap.',
  '`after` lists the tasks whose work it needs.',
  `If the goal is too unclear to plan, write one question to ${OUTBOX}/${QUESTION_FILE} in place of a plan.`,
];

const FORM = `[[task]]
id = "parse-weeks"
prompt = """
Parse ISO week dates

parse("2024-W05-3") in src/date.js gives 31 January 2024. A week that the year lacks throws a RangeError.
"""
owns = ["src/date.js", "test"]
after = []`;

export async function plannerBrief(project: Project, policy: Policy, base: CommitId, goal: string): Promise<string> {
  const known = new Backlog(project).all().slice(-TASKS_SHOWN);
  const lines = known.map((task) => `${task.id} (${task.state}): ${titleOf(task)}`);
  const intro = 'Their ids are taken. Plan none of them again; `after` may name them.';
  return [
    section('Goal', goal),
    section('Your part (role: PLANNER)', bulleted([...RULES, `The checks are ${describeChecks(policy)}.`])),
    section(
      'The plan',
      `Write ${OUTBOX}/${PLAN_FILE}, with one table like this for each task, and no other keys:\n\n${FORM}`,
    ),
    ...(lines.length > 0 ? [section('Tasks so far', `${intro}\n\n${bulleted(lines)}`)] : []),
    ...(await userRules(requireRepository(project), policy, base)),
  ].join('\n');
}
