// Usage: node bench/replay.mjs REPOSITORY [COUNT]. Judges a repository's latest commits, each as a task on its parent.
// It runs in your environment, since `[setup]` needs your package managers' settings.
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ASSAY, ENV, folder } from './measure.mjs';

const [source, count = '22'] = process.argv.slice(2);
const TEST = /(^|\/)(tests?|__tests__)\/|[._]test\.\w+$|(^|\/)test_/;
const CODE = /\.([cm]?[jt]sx?|py|go)$/;
const NEW_TEST = /^\+\s*((it|test)(\.each)?\(|def test_|func Test)/m;
const AGENT = '[agents.patch]\ncommand = ["git", "apply", ".replay.patch"]\n';

const cwd = folder();
const options = { cwd, env: { ...process.env, ASSAY_HOME: ENV.ASSAY_HOME }, maxBuffer: 2 ** 30 };
const git = (...args) => execFileSync('git', args, options);
const lines = (...args) =>
  String(git(...args))
    .split('\n')
    .filter(Boolean);
const assay = (...args) => spawnSync(process.execPath, [ASSAY, ...args], { ...options, encoding: 'utf8' });

function proofFor(commit) {
  const paths = lines('diff', '--name-only', `${commit}^`, commit);
  const hasCode = paths.some((path) => CODE.test(path) && !TEST.test(path));
  return hasCode && NEW_TEST.test(git('diff', `${commit}^`, commit)) ? 'red-green' : 'unchanged';
}

function replay(commit) {
  git('switch', '-qfC', 'replay', `${commit}^`);
  const policy = join(cwd, 'assay.toml');
  rmSync(policy, { force: true });
  assay('init');
  const written = readFileSync(policy, 'utf8').replace(/^target = .*/m, 'target = "replay"');
  writeFileSync(policy, `${written}\n${AGENT}`);
  writeFileSync(join(cwd, '.replay.patch'), git('diff', '--binary', `${commit}^`, commit));
  git('add', '--force', '.replay.patch');
  git('commit', '-qm', 'Lay out the patch');
  assay('trust');
  assay('do', 'Replay', '--id', commit, '--agent', 'patch', '--attempts', '1', '--proof', proofFor(commit));
  return JSON.parse(assay('task', 'show', commit, '--json').stdout);
}

execFileSync('git', ['clone', '-q', source, cwd]);
git('config', 'user.name', 'Replay');
git('config', 'user.email', 'replay@example.invalid');
const commits = lines('log', '--first-parent', '--format=%h %an')
  .filter((line) => !/\[bot\]$/.test(line))
  .slice(0, Number(count))
  .map((line) => line.split(' ')[0]);

const totals = {};
for (const commit of commits) {
  const { state, codes, attempts } = replay(commit);
  const { verdict = state, reasons = [] } = attempts.at(-1) ?? {};
  totals[verdict] = (totals[verdict] ?? 0) + 1;
  console.log(commit, verdict, codes.join(), JSON.stringify(lines('log', '-1', '--format=%s', commit)[0]));
  for (const { message } of reasons.slice(0, 4)) console.log('   ', JSON.stringify(message));
}
console.log(totals);
