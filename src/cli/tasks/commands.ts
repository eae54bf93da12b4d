import { type Command, Option } from 'commander';
import { CLEARABLE, TASK_STATES } from '../../tasks/task.ts';
import { collect, command, integer, lazy, positiveInteger, reporting, someOf } from '../command.ts';

const changing = () => import('./change.ts');
const reading = () => import('./read.ts');
const steering = () => import('./steer.ts');
const waves = () => import('./wave.ts');

function withTaskOptions(target: Command): Command {
  return withEditableOptions(target.option('--id <id>', 'a name for the task (default: t1, t2, …)'));
}

/** `task import` has a --label of its own, which chooses GitHub issues. */
const workerLabel = () => new Option('--label <name>', 'on a cluster, only workers with this label take it');

function withEditableOptions(target: Command): Command {
  return target
    .option('--onto <branch>', 'start from this branch and land there (default: the target)')
    .option('--agent <name>', 'the agent to use (default: `agent` in assay.toml)')
    .option('--owns <glob>', 'the only paths that the agent may change; repeatable', collect)
    .option('--may-edit <glob>', 'approve changes to these paths in advance; repeatable', collect)
    .option('--after <id>', 'start only once that task has landed; repeatable', collect)
    .option('--priority <n>', 'higher goes first (default: 0)', integer)
    .option('--tests <dir>', 'tests that the change must pass; the agent sees them, and they land with it')
    .option('--heldout <dir>', 'tests that the change must pass; the agent never sees them')
    .addOption(
      new Option(
        '--proof <kind>',
        'red-green (the default) needs a test that fails without the change; unchanged is for refactors',
      ).choices(['red-green', 'unchanged']),
    )
    .option('--attempts <n>', 'how many times the agent may try (default: 3)', positiveInteger)
    .option('--exam', 'have a second agent write tests, even if the task has its own')
    .option('--no-exam', 'do not have a second agent write tests')
    .option('--stages', 'one agent writes the tests, another the code, a third reviews')
    .option('--review', 'have another agent review the change; it can refuse it');
}

export function addTaskCommands(program: Command): void {
  withTaskOptions(
    reporting(program, 'do <prompt>', 'add one task and run it now', 'assay do "fix the date parsing bug"'),
  ).action(lazy(waves, 'doTask'));
  reporting(
    program,
    'plan <goal>',
    'have an agent split a goal into tasks, for you to accept',
    'assay plan "support time zones"',
  )
    .option('--agent <name>', 'the agent that plans (default: `agent` in assay.toml)')
    .option('--onto <branch>', 'plan for this branch, and land there (default: the target)')
    .option('-y, --yes', 'add the tasks without asking')
    .action(lazy(() => import('./plan.ts'), 'plan'));
  reporting(program, 'wave [ids...]', 'run all queued tasks, or just these', 'assay wave --lanes 8')
    .option('--lanes <n>', 'how many tasks run at once (default: `lanes` in assay.toml)', positiveInteger)
    .option('--cluster <address>', 'run agents and checks on the workers of this Temporal server')
    .option('--watch', 'keep running: take new tasks, and wait out pauses')
    .action(lazy(waves, 'wave'));

  reporting(program, 'review', 'go through the questions and approvals that wait for you', 'assay review').action(
    lazy(() => import('./review.ts'), 'review'),
  );
  reporting(
    program,
    'accept',
    'let changes land although some tests already fail on the target branch',
    'assay accept',
  ).action(lazy(() => import('./accept.ts'), 'accept'));

  const task = command(program, 'task', 'add, inspect and steer tasks', 'assay task list');
  addChangingCommands(task);
  addSteeringCommands(task);
  addReadingCommands(task);
}

function addChangingCommands(task: Command): void {
  withTaskOptions(
    reporting(task, 'add <prompt>', 'add a task to the backlog', 'assay task add "support ISO weeks" --owns src/date'),
  )
    .addOption(workerLabel())
    .action(lazy(changing, 'add'));
  withTaskOptions(
    reporting(
      task,
      'import [file]',
      'add a TOML backlog, a Markdown checklist or GitHub issues, with these task options',
      'assay task import backlog.toml\n  assay task import TODO.md\n  assay task import --label agent --owns src',
    )
      .option('--issue <n>', 'this issue; repeatable', (n, earlier: number[] = []) => [
        ...earlier,
        positiveInteger(n.replace(/^#/, '')),
      ])
      .option('--label <name>', 'the open issues with this label; if repeated, with all of them', collect),
  ).action(lazy(changing, 'importTasks'));
  withEditableOptions(
    reporting(
      task,
      'edit <id> [prompt]',
      'change a task that is queued, failed or cancelled',
      'assay task edit t1 "support ISO weeks" --priority 2',
    ),
  )
    .addOption(workerLabel())
    .option('--clear <options>', 'remove these options, such as after,owns', someOf(CLEARABLE))
    .action(lazy(changing, 'edit'));
  reporting(
    task,
    'retry <ids...>',
    'start a task again, with fresh attempts and budget',
    'assay task retry t1 --note "keep the old API"',
  )
    .option('--note <text>', 'a note for the agent, in every later attempt')
    .action(lazy(changing, 'retry'));
  reporting(task, 'approve <ids...>', 'approve what `task show` lists, and land the change', 'assay task approve t1')
    .option('--attempt <n>', 'only if this is still the attempt that waits', positiveInteger)
    .action(lazy(waves, 'approve'));
  reporting(task, 'cancel <ids...>', 'stop a task, and keep its work', 'assay task cancel t1').action(
    lazy(changing, 'cancel'),
  );
  reporting(
    task,
    'promote <id> [files...]',
    "turn a task's held-out tests into ordinary ones",
    'assay task promote t1',
  ).action(lazy(waves, 'promote'));
}

function addSteeringCommands(task: Command): void {
  reporting(task, 'answer <id> <text>', "answer an agent's question", 'assay task answer t1 "round half up"').action(
    lazy(steering, 'answer'),
  );
  reporting(
    task,
    'amend <id> <text>',
    'tell the agent what to change; for a landed task, add a follow-up',
    'assay task amend t1 "call it parseWeek"',
  ).action(lazy(steering, 'amend'));
  reporting(
    task,
    'submit <id> [commit]',
    'judge and land what you fixed after `task checkout`',
    'assay task submit t1',
  ).action(lazy(steering, 'submit'));
  reporting(task, 'revert <id>', 'undo a landed task', 'assay task revert t1').action(lazy(steering, 'revert'));
}

function addReadingCommands(task: Command): void {
  const ofAttempt = (target: Command) =>
    target.option('--attempt <n>', 'which attempt (default: the latest)', positiveInteger);
  reporting(task, 'list', 'list tasks', 'assay task list --state queued,failed')
    .option('--state <states>', 'only those in these states', someOf(TASK_STATES))
    .action(lazy(reading, 'list'));
  reporting(
    task,
    'show <id>',
    'show each attempt: what the agent claimed, and what Assay saw',
    'assay task show t1',
  ).action(lazy(reading, 'show'));
  ofAttempt(reporting(task, 'diff <id>', 'show what the agent changed', 'assay task diff t1 --attempt 2')).action(
    lazy(reading, 'diff'),
  );
  ofAttempt(reporting(task, 'logs <id>', "show the agent's transcript", 'assay task logs t1 -f'))
    .option('--examiner', "show the examiner's transcript instead")
    .option('-f, --follow', 'keep printing while the agent runs')
    .action(lazy(reading, 'logs'));
  ofAttempt(
    reporting(task, 'checkout <id>', "switch to a branch that holds the agent's work", 'assay task checkout t1'),
  ).action(lazy(changing, 'checkout'));
}
