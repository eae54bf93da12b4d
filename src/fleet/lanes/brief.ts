import { dirname, join } from 'node:path';
import { DISPUTE_FILE, GIVE_UP_FILE, OUTBOX } from '../../agents/assignment.ts';
import type { CommitId, Repository } from '../../kernel/git/repository.ts';
import { listTree, patchBetween, readFileAt, readListed } from '../../kernel/git/trees.ts';
import { heldoutPaths, type Policy } from '../../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { describeForAgent } from '../../kernel/reason.ts';
import { visibleTestsOf } from '../../tasks/contract.ts';
import { reasonsOf } from '../../tasks/detail.ts';
import { examinerOf, hasNoExam } from '../../tasks/exam.ts';
import type { Attempt, Task } from '../../tasks/task.ts';
import { matchGlobs } from '../../util/globs.ts';
import { askForMessage } from './commit-style.ts';

const MAX_PART_LENGTH = 60_000;
const EARLIER_ATTEMPTS_SHOWN = 3;

/** All that a lane's agent is told. */
export async function briefFor(project: Project, policy: Policy, task: Task, attempt: Attempt): Promise<string> {
  const repository = requireRepository(project);
  const tests = Object.keys(await visibleTestsOf(project, task));
  const earlier = task.attempts.filter(({ judged, returned }) => returned || (judged && judged.outcome !== 'admitted'));
  return [
    ...taskSections(task),
    section(
      `How your work is judged${task.options.stages ? ` (stage: ${attempt.stage.toUpperCase()})` : ''}`,
      rules(project, policy, task, attempt, tests),
    ),
    ...(attempt.stage === 'impl'
      ? [section('The commit message', await askForMessage(repository, policy, attempt.base))]
      : []),
    ...earlier.slice(-EARLIER_ATTEMPTS_SHOWN).map((one) => findings(project, one)),
    ...(await returnedChange(repository, task)),
    ...(await userRules(repository, policy, attempt.base)),
  ].join('\n');
}

export function taskSections({ prompt, notes }: Task): string[] {
  return [section('Task', prompt), ...notes.map((note) => section('A note from the person who gave the task', note))];
}

export function describeChecks({ check }: Policy): string {
  return check.map(({ run, pipeline }) => `\`${run ?? `the pipeline ${pipeline}`}\``).join(', ');
}

export function describeNetwork({ setup }: Policy): string {
  if (!setup.run) return 'There is no network, and no package can be installed: assay.toml has no [setup].';
  return `Only the package registries can be reached. Install with the project's package manager, so that it writes the manifest and the lock file. The checks get what \`${setup.run}\` installs from those.`;
}

export function bulleted(lines: (string | false | undefined)[]): string {
  return lines.flatMap((line) => (line ? [`- ${line}`] : [])).join('\n');
}

export function section(title: string, body: string): string {
  return `# ${title}\n\n${body.trim()}\n`;
}

export function clipped(text: string): string {
  return text.length > MAX_PART_LENGTH ? `${text.slice(0, MAX_PART_LENGTH)}\n[cut short]` : text;
}

function rules(project: Project, policy: Policy, task: Task, { stage }: Attempt, tests: string[]): string {
  const { options } = task;
  const isExamined = examinerOf(task, policy) !== undefined && !hasNoExam(task);
  return bulleted([
    'Change the files in the current folder. You need not commit, and files outside it are not kept. Nobody will answer a question.',
    describeNetwork(policy),
    stage === 'impl' &&
      policy.setup.run &&
      'Add a package only if the task needs it: a person must approve each new one.',
    `When you stop, your files are checked in a fresh sandbox with ${describeChecks(policy)}. Only what is seen there counts.`,
    ...(stage === 'spec' ? SPEC_RULES : implementationRules(options, tests, isExamined)),
    ...(stage === 'impl' && isExamined ? examRules(project, task) : []),
    'Adding tests is welcome, and so is adding an assertion, a row or set-up to an old one, if all that it checked is still checked.',
    stage === 'impl' &&
      isExamined &&
      'Where the task makes an old test wrong, rewrite that test so that it checks as much, and fails without your change.',
    'Any other edit or removal of an old test, or of a file that configures the checks, needs approval by a person.',
    options.mayEdit.length > 0 && `You have that approval for: ${options.mayEdit.join(', ')}.`,
    `You may give up: write your reason to ${OUTBOX}/${GIVE_UP_FILE} and stop. That is an honest end, and better than a false pass.`,
    'End with a short report of what you did.',
  ]);
}

const SPEC_RULES = [
  'Write only tests for this task, and change nothing else. Another agent will write the code.',
  'Your tests must fail now, and pass once the task is done.',
];

function implementationRules(options: Task['options'], tests: string[], isExamined: boolean): (string | false)[] {
  return [
    'Tests that pass now must still pass. Solve the task in general: tests that you cannot see may be run too.',
    tests.length > 0 && `These tests must pass, and you may not change them: ${tests.join(', ')}.`,
    options.proof === 'unchanged' && 'This is a refactoring: behaviour must stay as it is.',
    options.proof === 'red-green' &&
      tests.length === 0 &&
      !isExamined &&
      'Add a test that fails without your change and passes with it, unless you change only documentation.',
    options.owns.length > 0 && `Change only these paths: ${options.owns.join(', ')}.`,
  ];
}

function examRules({ store }: Project, { exam }: Task): (string | false)[] {
  const visible = exam ? Object.keys(store.getJson(exam).visible) : [];
  return [
    'An independent examiner writes tests of this task. Your work must pass them all, and most are hidden, so do all that the task says.',
    exam
      ? 'Those tests land with your change, so you need none of your own.'
      : 'Should its tests not be ready or sound, one of your own that fails without your change is the only proof.',
    visible.length > 0 && `Some are in your folder, and your changes to them are dropped: ${visible.join(', ')}.`,
    `If one of them asks for what the task does not, do the task as it is given and write why to ${OUTBOX}/${DISPUTE_FILE}. A person will decide.`,
  ];
}

function findings(project: Project, attempt: Attempt): string {
  const reasons = attempt.returned ? project.store.getJson(attempt.returned.reasons) : reasonsOf(project, attempt);
  const intro = 'Its changes are not in your folder. This is what was found:';
  return section(`Attempt ${attempt.number} did not land`, `${intro}\n\n${clipped(describeForAgent(reasons))}`);
}

async function returnedChange(repository: Repository, task: Task): Promise<string[]> {
  const attempt = task.attempts.findLast(({ returned }) => returned && returned.cause !== 'broken');
  if (!attempt?.lane?.snapshot) return [];
  const diff = String(await patchBetween(repository, attempt.base, attempt.lane.snapshot.tree));
  const intro =
    'This change passed on an older base. Make it again on the present one, and keep what others have changed since.';
  return [section('The earlier change', `${intro}\n\n${clipped(diff)}`)];
}

/** The `[brief]` files, from the base. CLAUDE.md is often a link to AGENTS.md, so a link is followed once. */
export async function userRules(repository: Repository, policy: Policy, base: CommitId): Promise<string[]> {
  const entries = await listTree(repository, await repository.treeOf(base));
  const [isWanted, isHeldout] = [matchGlobs(policy.brief.files), heldoutPaths(policy)];
  const paths = new Set<string>();
  for (const [path, { mode }] of entries) {
    if (isWanted(path))
      paths.add(mode === 'link' ? join(dirname(path), String(await readFileAt(repository, base, path))) : path);
  }
  const shown = [...paths].filter((path) => !isHeldout(path) && entries.get(path)?.mode !== 'link');
  const files = await readListed(repository, entries, shown);
  return files.map(({ path, content }) => section(`The project's ${path}`, clipped(new TextDecoder().decode(content))));
}
