import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { doorTo } from '../../assay.ts';
import type { Project } from '../../kernel/project.ts';
import { seal } from '../../kernel/receipts/envelope.ts';
import { signingKey } from '../../kernel/receipts/keys.ts';
import { AssayError } from '../../util/errors.ts';
import { writeAtomically } from '../../util/files.ts';
import { print, type Reporting, report } from '../ui/output.ts';
import { style } from '../ui/style.ts';
import { differences, endStateOf } from './end-state.ts';
import { enterPlayground, makeRepository, scriptedAgent, testFile, writeTexts } from './playground.ts';

const WORK = [
  { name: 'double', body: 'n * 2', expected: 6 },
  { name: 'square', body: 'n * n', expected: 9 },
  { name: 'negate', body: '-n', expected: -3 },
];
const BASE = {
  'src/same.js': 'export const same = (n) => n;\n',
  'test/same.test.js': testFile('same', [['same(3)', 3]]),
};

/** Recovery is left to the wave, since that is what is on show. */
const countsOf = async (project: Project) => (await doorTo(project, { recovers: false }).tasks.status()).counts;

export async function demoResume(options: Reporting): Promise<void> {
  const say = (text: string) => options.json || print(text);
  const folder = enterPlayground();
  const [calm, crashed] = [await setUp(folder, 'undisturbed'), await setUp(folder, 'killed')];

  say(`1. A wave of ${WORK.length} tasks with scripted agents, undisturbed.`);
  await once(startWave(calm), 'exit');
  if ((await countsOf(calm)).landed < WORK.length) {
    throw new AssayError('demo-failed', 'The undisturbed wave did not land its tasks.', {
      hint: `See: assay -C ${calm.root} wave`,
    });
  }
  say('2. The same wave, killed with SIGKILL after one task has landed and while another runs.');
  const killed = await killMidway(crashed);
  say(`3. Process ${killed} is dead. A new one takes up the work from disk.`);
  await once(startWave(crashed), 'exit');

  const [undisturbed, resumed] = [await endStateOf(calm), await endStateOf(crashed)];
  const differing = differences(undisturbed, resumed);
  if (differing.length > 0) {
    throw new AssayError('demo-failed', `The two runs differ in: ${differing.join(', ')}.`, {
      hint: `Both are in ${folder}.`,
      exitCode: 1,
    });
  }
  const certificate = { date: new Date().toISOString(), same: true, killed, undisturbed, resumed };
  const path = join(folder, 'certificate.json');
  const subject = [{ name: 'main', digest: { gitTree: String(resumed.tree) } }];
  writeAtomically(path, `${JSON.stringify(seal(signingKey(), 'resume-certificate', subject, certificate), null, 2)}\n`);
  report(options, { certificate, path }, () =>
    [
      `\n${style.green('Certificate')}, ${certificate.date}: both runs ended in the same state.`,
      ...Object.entries(resumed).map(([name, value]) => `  ${name}: ${[value].flat().join('; ')}`),
      `It is signed, in ${path}`,
    ].join('\n'),
  );
}

async function setUp(folder: string, name: string): Promise<Project> {
  const agents = WORK.map(({ name, body }) => [
    `scripted-${name}`,
    scriptedAgent(`src/${name}.js`, `export const ${name} = (n) => ${body};\n`, 'sleep 0.5'),
  ]);
  const project = await makeRepository(join(folder, name), BASE, Object.fromEntries(agents));
  for (const [index, { name, expected }] of WORK.entries()) {
    const test = testFile(name, [[`${name}(3)`, expected]]);
    const tests = writeTexts(join(folder, 'tests', name), { [`test/${name}.test.js`]: test });
    const after = index > 0 ? ['double'] : [];
    await doorTo(project).tasks.add({ id: name, prompt: `Add ${name}()`, agent: `scripted-${name}`, after, tests });
  }
  return project;
}

function startWave(project: Project): ChildProcess {
  return spawn(process.execPath, [process.argv[1] ?? '', '-C', project.root, 'wave'], { stdio: 'ignore' });
}

async function killMidway(project: Project): Promise<number | undefined> {
  const wave = startWave(project);
  const exited = once(wave, 'exit');
  const isMidway = ({ landed, running }: Record<string, number>) => landed && running;
  while (wave.exitCode === null && !isMidway(await countsOf(project))) await sleep(20);
  await sleep(300);
  wave.kill('SIGKILL');
  const [, signal] = await exited;
  if (signal !== 'SIGKILL')
    throw new AssayError('demo-failed', 'The wave ended before it could be killed.', { exitCode: 1 });
  return wave.pid;
}
