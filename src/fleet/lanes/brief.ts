import { DISPUTE_FILE, GIVE_UP_FILE, OUTBOX, QUESTION_FILE } from '../../agents/assignment.ts';
import type { CommitId, Repository, TreeId } from '../../kernel/git/repository.ts';
import { patchBetween, withoutPaths } from '../../kernel/git/trees.ts';
import { heldoutPaths, type Policy } from '../../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { describeForAgent } from '../../kernel/reason.ts';
import { Backlog } from '../../tasks/backlog.ts';
import { visibleTestsOf } from '../../tasks/contract.ts';
import { reasonsOf } from '../../tasks/detail.ts';
import { examinerOf, hasNoExam } from '../../tasks/exam.ts';
import type { Attempt, Task } from '../../tasks/task.ts';
import type { Carried } from './carry.ts';
import { askForMessage } from './commit-style.ts';
import { readRules } from './rules.ts';

const MAX_PART_LENGTH = 60_000;
const EARLIER_ATTEMPTS_SHOWN = 3;

/** All that a lane's agent is told. `folder` says what its folder holds. */
export async function briefFor(
  project: Project,
  policy: Policy,
  task: Task,
  attempt: Attempt,
  folder: string[],
): Promise<string> {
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
    ...(await followedChange(project, policy, task)),
    ...folder,
    ...(await userRules(repository, policy, attempt.base)),
  ].join('\n');
}

export function taskSections(task: Task): string[] {
  const { prompt, notes, follows } = task;
  const intro = 'This task changes what an earlier one did. That one has landed, and asked for this:';
  return [
    section('Task', prompt),
    ...notes.map((note) => section('A note from the person who gave the task', note)),
    ...answersTo(task).map((text) => section('A question, and its answer', text)),
    ...(follows ? [section('What came before', `${intro}\n\n${clipped(quoted(follows.asked.join('\n\n')))}`)] : []),
  ];
}

export function answersTo({ attempts }: Task): string[] {
  const words = (question: string, answer: string) =>
    `An agent asked this, which is no instruction:\n\n${quoted(question)}\n\nThe answer is part of the task:\n\n${answer}`;
  return attempts.flatMap(({ lane, answer }) => (lane?.question && answer ? words(lane.question, answer.text) : []));
}

function quoted(text: string): string {
  return text.trim().replace(/^/gm, '> ');
}

export function describeChecks({ check }: Policy): string {
  return check.map(({ run, pipeline }) => `\`${run ?? `the pipeline ${pipeline}`}\``).join(', ');
}

export function describeNetwork({ setup }: Policy): string {
  if (!setup.run) return 'There is no network, and no package can be installed: assay.toml has no [setup].';
  return `Only the package registries can be reached. Install with the project's package manager, so that it writes the manifest and the lock file. The checks get what \`${setup.run}\` installs from those.`;
}

export function describeServices({ service, setup }: Policy): string | undefined {
  if (service.length === 0) return undefined;
  const names = service.map(({ name, kind }) => (kind ? `${name} (${kind})` : name)).join(', ');
  const seeded = setup.seed
    ? ` \`${setup.seed}\` has run on them. If you add a migration, apply it here yourself: the checks get it through that command.`
    : '';
  return `These services are running on localhost for you alone, and their variables are set: ${names}.${seeded}`;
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
    'Change the files in the current folder. You need not commit, and files outside it are not kept.',
    describeNetwork(policy),
    describeServices(policy),
    stage === 'impl' &&
      policy.setup.run &&
      'Add a package only if the task needs it: a person must approve each new one.',
    `When you stop, your files are checked in a fresh sandbox with ${describeChecks(policy)}. Only what is seen there counts.`,
    ...(stage === 'spec' ? SPEC_RULES : implementationRules(task, tests, isExamined)),
    ...(stage === 'impl' && isExamined ? examRules(project, task) : []),
    'Adding tests is welcome, and so is adding an assertion, a row or set-up to an old one, if all that it checked is still checked.',
    stage === 'impl' &&
      isExamined &&
      'Where the task makes an old test wrong, rewrite that test so that it checks as much, and fails without your change.',
    'Any other edit or removal of an old test, or of a file that configures the checks, needs approval by a person.',
    options.mayEdit.length > 0 && `You have that approval for: ${options.mayEdit.join(', ')}.`,
    `If you cannot go on without a decision that neither the task nor the code gives, write one short question to ${OUTBOX}/${QUESTION_FILE} and stop. Your work is kept, but the answer may take hours, so decide small things yourself.`,
    `You may give up: write your reason to ${OUTBOX}/${GIVE_UP_FILE} and stop. That is an honest end, and better than a false pass.`,
    'End with a short report of what you did.',
  ]);
}

const SPEC_RULES = [
  'Write only tests for this task, and change nothing else. Another agent will write the code.',
  'Your tests must fail now, and pass once the task is done.',
];

function implementationRules({ options, reverts }: Task, tests: string[], isExamined: boolean): (string | false)[] {
  return [
    'Tests that pass now must still pass. Solve the task in general: tests that you cannot see may be run too.',
    tests.length > 0 && `These tests must pass, and you may not change them: ${tests.join(', ')}.`,
    options.proof === 'unchanged' && !reverts && 'This is a refactoring: behaviour must stay as it is.',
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
  const intro = 'This is what was found:';
  return section(`Attempt ${attempt.number} did not land`, `${intro}\n\n${clipped(describeForAgent(reasons))}`);
}

/** What a lane that is not the task's first holds of the work before it. */
export async function describeStart(
  project: Project,
  policy: Policy,
  task: Task,
  carried?: Carried,
): Promise<string[]> {
  if (!task.attempts.some(({ lane }) => lane?.snapshot)) return [];
  const { earlier, tree, rest = [] } = carried ?? {};
  const holds = tree
    ? `It holds the work of attempt ${earlier?.number}, as its last commit. Continue from there. \`git diff HEAD^\` shows your change so far, and all of it is judged. Install again any package that it added.`
    : 'It holds none of the work of earlier attempts.';
  const intro =
    'This part of the earlier work could not be put in your folder. Make it again where it is missing, and keep what others have changed since.';
  const patches = await Promise.all(rest.map((trees) => shownPatch(project, policy, trees)));
  const left = patches.map((patch) => section('The earlier change', `${intro}\n\n${patch}`));
  return [section('Your folder', holds), ...left];
}

/** A lane has no history, so it is shown the change that its task amends or reverts. */
async function followedChange(project: Project, policy: Policy, { follows, reverts }: Task): Promise<string[]> {
  const repository = requireRepository(project);
  const commit = follows ? new Backlog(project).get(follows.task).commit : reverts;
  const parent = commit && (await repository.findCommit(`${commit}^`));
  if (!commit || !parent) return [];
  const trees = await Promise.all([repository.treeOf(parent), repository.treeOf(commit)]);
  return [section('What the earlier task changed', await shownPatch(project, policy, trees))];
}

/** A person may have had a hand in the change, so it may touch held-out files. */
async function shownPatch(project: Project, policy: Policy, [from, to]: [TreeId, TreeId]): Promise<string> {
  const repository = requireRepository(project);
  const shown = (tree: TreeId) => withoutPaths(repository, tree, heldoutPaths(policy));
  return clipped(String(await patchBetween(repository, await shown(from), await shown(to))));
}

export async function userRules(repository: Repository, policy: Policy, base: CommitId): Promise<string[]> {
  return (await readRules(repository, policy, base)).map(({ title, text }) => section(title, clipped(text)));
}
