import { join } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { type Door, doorTo } from '../../assay.ts';
import type { Project } from '../../kernel/project.ts';
import type { TaskDetail } from '../../tasks/detail.ts';
import { AssayError } from '../../util/errors.ts';
import { shellWord } from '../../util/shell.ts';
import { interruptSignal } from '../interrupt.ts';
import { describeCheck } from '../kernel/receipt-view.ts';
import { openInBrowser } from '../server/browser.ts';
import { coloured } from '../tasks/words.ts';
import { short } from '../ui/format.ts';
import { print, type Reporting, report } from '../ui/output.ts';
import { renderReasons } from '../ui/reasons.ts';
import { indent, style } from '../ui/style.ts';
import { enterPlayground, makeRepository, scriptedAgent, testFile, writeTexts } from './playground.ts';

const SOURCE = 'src/seconds.js';
const PROMPT = 'Make seconds() understand hours and minutes';

const BASE = {
  [SOURCE]: 'export const seconds = (text) => Number.parseInt(text, 10);\n',
  'test/plain.test.js': testFile('seconds', [["seconds('45s')", 45]]),
};
const VISIBLE = {
  'test/units.test.js': testFile('seconds', [
    ["seconds('2m')", 120],
    ["seconds('1h30m')", 5400],
  ]),
};
const HELDOUT = {
  'test/mixed.test.js': testFile('seconds', [
    ["seconds('3m20s')", 200],
    ["seconds('2h')", 7200],
  ]),
};

const PARROT = "export const seconds = (text) => ({ '45s': 45, '2m': 120, '1h30m': 5400 })[text];\n";
const SOLVER = `const UNITS = { h: 3600, m: 60, s: 1 };

export const seconds = (text) => [...text.matchAll(/(\\d+)([hms])/g)].reduce((sum, [, n, unit]) => sum + n * UNITS[unit], 0);
`;
const AGENTS = { 'scripted-parrot': scriptedAgent(SOURCE, PARROT), 'scripted-solver': scriptedAgent(SOURCE, SOLVER) };

export async function demo(options: Reporting): Promise<void> {
  const say = (text: string) => options.json || print(text);
  const folder = enterPlayground();
  const project = await makeRepository(join(folder, 'repo'), BASE, AGENTS);
  const assay = doorTo(project);
  const folders = {
    tests: writeTexts(join(folder, 'tests'), VISIBLE),
    heldout: writeTexts(join(folder, 'heldout'), HELDOUT),
  };
  say(`${style.bold('The task:')} ${PROMPT}. Two tests are visible, and two are held out.`);
  say(style.dim('The agents are scripted. The sandbox, the judge and the receipt are real.'));

  say(`\n${style.bold('1. A scripted agent that only knows the visible answers')}`);
  const parrot = await play(assay, 'parrot', folders);
  say(indent(narrate(parrot)));
  say(`\n${style.bold('2. A scripted agent that solves it')}`);
  const solver = await play(assay, 'solver', folders);
  say(indent(narrate(solver)));
  if (parrot.state !== 'failed' || !solver.commit)
    throw new AssayError('demo-failed', 'The demo did not go as it should.', { exitCode: 1 });

  const { valid: _, keyring: __, ...receipt } = await assay.receipts.verify(solver.commit);
  const ending = [
    `\n${style.bold('3. The receipt, checked offline')}`,
    `  ${style.green('Valid')}: commit ${short(receipt.commit)}, tree ${short(receipt.tree)}, signed by key ${receipt.signer}.`,
    style.dim(`\nThe repository is in ${project.root}`),
  ];
  report(options, { folder: project.root, tasks: [parrot, solver], receipt }, () => ending.join('\n'));
  if (options.json) return;
  await offerDashboard(project);
  print(
    `\nOn a repository of your own:\n  ${style.bold('assay init')}\n  ${style.bold('assay do "fix the date parsing bug"')}`,
  );
}

type TestFolders = { tests: string; heldout: string };

async function play({ tasks, waves }: Door, id: string, folders: TestFolders): Promise<TaskDetail> {
  await tasks.add({ id, prompt: PROMPT, agent: `scripted-${id}`, attempts: 1, ...folders });
  await waves.run({ only: [id] });
  const detail = await tasks.show(id);
  const error = detail.attempts.flatMap(({ reasons }) => reasons).find(({ outcome }) => outcome === 'error');
  if (error) throw new AssayError(error.code, error.message, { hint: error.detail });
  return detail;
}

function narrate({ attempts: [attempt], commit }: TaskDetail): string {
  const { checks = [], heldout } = attempt?.evidence ?? {};
  return [
    `It claimed: "${attempt?.claim}"`,
    ...checks.map((check) => `Assay saw:  ${describeCheck(check)}`),
    heldout && `            held out: ${heldout.passed} passed, ${heldout.failed} failed`,
    commit
      ? `${coloured('landed')} on main as ${short(commit)}`
      : `${coloured(attempt?.verdict ?? 'error')}, and main did not move`,
    indent(renderReasons(attempt?.reasons ?? [], { brief: true })),
  ]
    .filter(Boolean)
    .join('\n');
}

/** It asks only at a terminal. If the answer is yes, the server keeps this process alive until Ctrl-C. */
async function offerDashboard({ root }: Project): Promise<void> {
  if (!process.stdin.isTTY || !process.stdout.isTTY || process.env.CI || !(await agrees())) {
    const later = `ASSAY_HOME=${shellWord(process.env.ASSAY_HOME ?? '')} assay -C ${shellWord(root)} serve --open`;
    return print(style.dim(`To see it in the dashboard: ${later}`));
  }
  const { startServer } = await import('../../server/server.ts');
  const { link } = await startServer({ port: 0, folder: root, signal: interruptSignal() });
  print(`The dashboard is at ${style.bold(link)} until Ctrl-C.`);
  openInBrowser(link);
}

async function agrees(): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const closed = new Promise<string>((resolve) => terminal.on('close', () => resolve('')));
  // Ctrl-C and Ctrl-D both mean no.
  const asked = terminal.question('\nOpen the dashboard on this result? [y/N] ');
  const answer = await Promise.race([asked, closed]).catch(() => '');
  terminal.close();
  return /^\s*y/i.test(answer);
}
