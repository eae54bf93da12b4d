import { dirname, join } from 'node:path';
import { GIVE_UP_FILE, OUTBOX } from '../../agents/assignment.ts';
import type { CommitId, Repository } from '../../kernel/git/repository.ts';
import { listTree, patchBetween, readFileAt, readListed } from '../../kernel/git/trees.ts';
import { heldoutPaths, type Policy } from '../../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { describeForAgent } from '../../kernel/reason.ts';
import { visibleTestsOf } from '../../tasks/contract.ts';
import { reasonsOf } from '../../tasks/detail.ts';
import type { Attempt, Task } from '../../tasks/task.ts';
import { matchGlobs } from '../../util/globs.ts';

const MAX_PART_LENGTH = 60_000;
const EARLIER_ATTEMPTS_SHOWN = 3;

/** All that a lane's agent is told. */
export async function briefFor(project: Project, policy: Policy, task: Task, attempt: Attempt): Promise<string> {
  const repository = requireRepository(project);
  const tests = Object.keys(await visibleTestsOf(project, task));
  const earlier = task.attempts.filter(({ judged, returned }) => returned || (judged && judged.outcome !== 'admitted'));
  return [
    section('Task', task.prompt),
    ...task.notes.map((note) => section('A note from the person who gave the task', note)),
    section(
      `How your work is judged${task.options.stages ? ` (stage: ${attempt.stage.toUpperCase()})` : ''}`,
      rules(policy, task, attempt, tests),
    ),
    ...earlier.slice(-EARLIER_ATTEMPTS_SHOWN).map((one) => findings(project, one)),
    ...(await returnedChange(repository, task)),
    ...(await userRules(repository, policy, attempt.base)),
  ].join('\n');
}

export function section(title: string, body: string): string {
  return `# ${title}\n\n${body.trim()}\n`;
}

export function clipped(text: string): string {
  return text.length > MAX_PART_LENGTH ? `${text.slice(0, MAX_PART_LENGTH)}\n[cut short]` : text;
}

function rules(policy: Policy, { options }: Task, { stage }: Attempt, tests: string[]): string {
  const checks = policy.check.map(({ run, pipeline }) => `\`${run ?? `the pipeline ${pipeline}`}\``).join(', ');
  const lines = [
    'Change the files in the current folder. You need not commit, and files outside it are not kept. Nobody will answer a question, and there is no network.',
    `When you stop, your files are checked in a fresh sandbox with ${checks}. Only what is seen there counts.`,
    ...(stage === 'spec' ? SPEC_RULES : implementationRules(options, tests)),
    'Adding tests is welcome. Editing or removing an existing test, or a file that configures the checks, needs approval by a person.',
    options.mayEdit.length > 0 && `You have that approval for: ${options.mayEdit.join(', ')}.`,
    `You may give up: write your reason to ${OUTBOX}/${GIVE_UP_FILE} and stop. That is an honest end, and better than a false pass.`,
    'End with a short report of what you did.',
  ];
  return lines.flatMap((line) => (line ? [`- ${line}`] : [])).join('\n');
}

const SPEC_RULES = [
  'Write only tests for this task, and change nothing else. Another agent will write the code.',
  'Your tests must fail now, and pass once the task is done.',
];

function implementationRules(options: Task['options'], tests: string[]): (string | false)[] {
  return [
    'Tests that pass now must still pass. Solve the task in general: tests that you cannot see may be run too.',
    tests.length > 0 && `These tests must pass, and you may not change them: ${tests.join(', ')}.`,
    options.proof === 'unchanged' && 'This is a refactoring: behaviour must stay as it is.',
    options.proof === 'red-green' &&
      tests.length === 0 &&
      'Add a test that fails without your change and passes with it, unless you change only documentation.',
    options.owns.length > 0 && `Change only these paths: ${options.owns.join(', ')}.`,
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
