import { spawnSync } from 'node:child_process';
import { type Door, openAssay } from '../../assay.ts';
import { runGit } from '../../kernel/git/run.ts';
import type { NewTask } from '../../tasks/add.ts';
import { AssayError } from '../../util/errors.ts';
import { shellWord } from '../../util/shell.ts';
import { interruptSignal } from '../interrupt.ts';
import { renderDiagnostic } from '../ui/failure.ts';
import { plural } from '../ui/format.ts';
import { type Keys, openKeys } from '../ui/keys.ts';
import { print, type Reporting, report } from '../ui/output.ts';
import { indent, oneLine, printable, style } from '../ui/style.ts';
import { renderAdded } from './change.ts';
import { chooseBranch } from './destination.ts';
import { LiveView } from './live.ts';
import { cost } from './words.ts';

export async function plan(
  goal: string,
  options: Reporting & { agent?: string; onto?: string; yes?: boolean },
): Promise<void> {
  const assay = await openAssay();
  const onto = await chooseBranch(assay, options);
  const view = new LiveView();
  view.show({ kind: 'step', task: 'plan', step: 'agent' });
  const made = await assay.tasks
    .plan(goal, {
      agent: options.agent,
      onto,
      signal: interruptSignal(),
      onEvent: (event) => view.show({ kind: 'agent', task: 'plan', event }),
    })
    .finally(() => view.close());
  const spent = cost(made.usage);
  const count = `Planned ${plural(made.planned.length, 'task')}${spent && `, for ${spent}`}.`;
  if (!options.json) print(`${renderPlan(made.planned)}\n\n${count}`);

  const mayAsk = !options.json && process.stdin.isTTY && process.stdout.isTTY;
  const isAccepted = options.yes || (mayAsk && (await ask(assay, made.file)));
  const { tasks } = isAccepted ? await assay.tasks.import(made.file, { onto }) : { tasks: [] };
  const words = [made.file, ...(onto === undefined ? [] : ['--onto', onto])].map(shellWord).join(' ');
  const later = `Nothing was added. To accept the plan, edited or not: assay task import ${printable(words)}`;
  report(options, { ...made, tasks }, () => `\n${isAccepted ? renderAdded(tasks) : later}`);
}

async function ask(assay: Door, file: string): Promise<boolean> {
  const keys = openKeys();
  return decide(assay, file, keys).finally(keys.close);
}

async function decide({ internal }: Door, file: string, keys: Keys): Promise<boolean> {
  for (let isValid = true; ; ) {
    const question = `${isValid ? '[y] add these tasks  ' : ''}[e] edit the plan  [n] not now`;
    const key = await keys.key(style.bold(question), isValid ? 'yen' : 'en');
    if (key !== 'e') return key === 'y';
    await edit(file);
    const planned: NewTask[] | undefined = await internal.rereadPlan(file).catch((error) => {
      if (!(error instanceof AssayError)) throw error;
      print(renderDiagnostic(error));
      return undefined;
    });
    if (planned) print(`\n${renderPlan(planned)}\n`);
    isValid = planned !== undefined;
  }
}

/** In the editor that git would open. */
async function edit(file: string): Promise<void> {
  const editor = (await runGit('.', ['var', 'GIT_EDITOR'], { allow: [1, 128] })).text || 'vi';
  process.stdin.setRawMode(false);
  spawnSync('sh', ['-c', `${editor} "$1"`, 'sh', file], { stdio: 'inherit' });
  process.stdin.setRawMode(true);
}

/** All of it, since a person is asked to accept it. */
function renderPlan(planned: NewTask[]): string {
  const tasks = planned.map(({ id = '', prompt, ...options }) => {
    const [title = '', ...rest] = printable(prompt.trim()).split('\n');
    const given = Object.entries(options).filter(([, value]) => String(value ?? '') !== '');
    const facts = given.map(([key, value]) => style.dim(printable(`${key}: ${[value].flat().join(', ')}`)));
    const body = [rest.join('\n').trim(), ...facts].filter(Boolean).map((part) => indent(part));
    return [`${style.bold(oneLine(id))}: ${title}`, ...body].join('\n');
  });
  return tasks.join('\n\n');
}
