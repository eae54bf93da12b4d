// Usage: node bench/replay.mjs REPOSITORY [COUNT] [--exams FOLDER] [--only COMMIT]... [--first-run] [--submodules]
// Works a repository's latest commits, each as a task on its parent, and prints a line of JSON for each.
// FOLDER holds what an examiner left for a commit: COMMIT.patch, its change to the parent, and COMMIT.json, its exam.json.
// --first-run takes only the newest that changes code and tests, and also reports what `init` and `doctor` said.
// --submodules checks those out first, as the repository's user would have.
// It runs in your environment, since `[setup]` needs your package managers' settings.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { applyPatch, structuredPatch } from 'diff';
import { ASSAY, ENV, folder } from './measure.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    exams: { type: 'string' },
    only: { type: 'string', multiple: true },
    'first-run': { type: 'boolean' },
    submodules: { type: 'boolean' },
  },
});
const [source, count = '26'] = positionals;
const TEST = /(^|\/)(tests?|spec|__tests__)\/|[._](test|spec)\.\w+$|(^|\/)test_/;
const CODE = /^(?!(docs|examples|benchmarks?|scripts)\/).*\.([cm]?[jt]sx?|py|go|rs|rb|java|kt|c|cc|cpp|h)$/;
const NEW_TEST = /^\+\s*((it|test)(\.each)?\(|def test_|func Test|it ['"]|#\[test|@Test|(RUN_)?TEST(_F)?\()/m;
const CI = /^\.(github\/(workflows|actions)|circleci|travis|pre-commit-config)|appveyor/;
const MANIFEST = /(^|\/)(package\.json|pyproject\.toml|go\.mod|[\w-]*requirements[\w-]*\.txt)$/;
const DEPENDENCY = /^\+\s*(?:require )?"?([@\w./-]+)(?:": "[~^]?\d| v\d|[<>=~]=|",?$)/gm;
const COMMENT = /"""[\s\S]*?"""|\/\*[\s\S]*?\*\/|(^|\s)(\/\/|#).*|\s+/g;

const cwd = folder();
const agent = join(folder(), 'agent');
const options = { cwd, env: { ...process.env, ASSAY_HOME: ENV.ASSAY_HOME }, maxBuffer: 2 ** 30 };
const git = (...args) => execFileSync('git', args, { ...options, stdio: 'pipe' });
const lines = (...args) =>
  String(git(...args))
    .split('\n')
    .filter(Boolean);
const textAt = (commit, path) =>
  spawnSync('git', ['show', `${commit}:${path}`], { ...options, encoding: 'utf8' }).stdout;
const assay = (...args) => spawnSync(process.execPath, [ASSAY, '--trust', ...args], { ...options, encoding: 'utf8' });
const diffOf = (commit, ...paths) => git('diff', '--binary', `${commit}^`, commit, '--', ...paths);
const pathsOf = (commit) => lines('diff', '--name-only', `${commit}^`, commit);
const productOf = (commit) => pathsOf(commit).filter((path) => CODE.test(path) && !TEST.test(path));

const quoted = (bytes) => `base64 -d <<'END'\n${Buffer.from(bytes).toString('base64')}\nEND\n`;
const applying = (patch) => `{ ${quoted(patch)}} | git apply --allow-empty\n`;
const writing = (path, text) => `{ ${quoted(text)}} > '${path}'\n`;

/** The reviewer never objects. */
function setAgent(work, exam) {
  const examine = exam ? applying(exam.patch) + writing('/outbox/exam.json', exam.paper) : ':\n';
  const roles = `worker) ${work};;\nexaminer) ${examine};;`;
  writeFileSync(agent, `#!/bin/sh\ncase $ASSAY_ROLE in\n${roles}\nesac\n`, { mode: 0o755 });
}

function layOut(commit) {
  git('switch', '-qfC', 'replay', `${commit}^`);
  if (values.submodules) git('submodule', 'update', '--init', '--recursive');
  const policy = join(cwd, 'assay.toml');
  rmSync(policy, { force: true });
  const init = assay('init');
  const written = readFileSync(policy, 'utf8').replace(/^target = .*/m, 'target = "replay"');
  writeFileSync(
    policy,
    `${written.replace(/^agent = .*/m, 'agent = "patch"')}\n[agents.patch]\ncommand = ["${agent}"]\n`,
  );
  setAgent(':');
  git('add', '--force', 'assay.toml', '.assay');
  git('commit', '-qm', 'Set up Assay');
  assay('trust', '--target', 'replay');
  const told = ({ status, stdout, stderr }) => ({ status, said: stdout + stderr });
  return values['first-run'] && { policy: written, init: told(init), doctor: told(assay('doctor')) };
}

/** The commit's product code less one hunk that is more than comments, and none of its tests. Its hash picks the hunk. */
function withoutHunk(commit) {
  const choices = productOf(commit).flatMap((path) => {
    const [before, after] = [`${commit}^`, commit].map((side) => textAt(side, path));
    const patch = structuredPatch(path, path, before, after, '', '', { context: 3 });
    return patch.hunks
      .map((hunk) => ({
        path,
        line: hunk.newStart,
        text: applyPatch(before, { ...patch, hunks: patch.hunks.filter((one) => one !== hunk) }),
      }))
      .filter(({ text }) => text !== false && text.replace(COMMENT, '') !== after.replace(COMMENT, ''));
  });
  const chosen = choices[Number.parseInt(commit.slice(0, 6), 16) % choices.length];
  if (!chosen) return undefined;
  const rest = diffOf(commit, ...pathsOf(commit).filter((path) => !TEST.test(path)));
  return {
    // A dispute ends the task at its first failure, where another attempt would only repeat it.
    work: applying(rest) + writing(chosen.path, chosen.text) + writing('/outbox/dispute.txt', 'It is done.'),
    at: `${chosen.path}:${chosen.line}`,
    of: choices.length,
  };
}

function outcome(id) {
  const { state, attempts = [], exam, error } = JSON.parse(assay('task', 'show', id, '--json').stdout);
  const { verdict, reasons = [], known } = attempts.at(-1) ?? {};
  const isApproval = ({ outcome }) => outcome === 'needs-approval';
  const refusalsFirst = reasons.toSorted((a, b) => isApproval(a) - isApproval(b));
  const said = refusalsFirst.slice(0, 6).map(({ code, message }) => `${code}: ${message}`);
  return { state, verdict, codes: [...new Set(reasons.map(({ code }) => code))], known, said, exam, error };
}

function addsDependency(commit) {
  return pathsOf(commit).some((path) => {
    const names = MANIFEST.test(path) ? [...String(diffOf(commit, path)).matchAll(DEPENDENCY)] : [];
    return names.some(([, name]) => !textAt(`${commit}^`, path).includes(name));
  });
}

function changesCodeAndTests(commit) {
  const changesTests = () => pathsOf(commit).some((path) => TEST.test(path)) || NEW_TEST.test(diffOf(commit));
  return productOf(commit).length > 0 && changesTests();
}

function replay(commit) {
  const examAt = (ending) => resolve(values.exams ?? '.', `${commit}.${ending}`);
  const exam = values.exams &&
    existsSync(examAt('json')) && { patch: readFileSync(examAt('patch')), paper: readFileSync(examAt('json')) };
  const isProved = productOf(commit).length > 0 && NEW_TEST.test(diffOf(commit));
  const flags = exam ? ['--exam'] : ['--proof', isProved ? 'red-green' : 'unchanged'];
  const message = lines('log', '-1', '--format=%s', commit)[0];
  const firstRun = layOut(commit);
  const [base] = lines('rev-parse', 'HEAD');
  assay('task', 'add', message, '--id', commit, '--agent', 'patch', '--attempts', '1', ...flags);
  const work = (script) => {
    setAgent(script, exam);
    assay('wave');
    return outcome(commit);
  };

  // The broken form goes first, so that one exam serves both.
  const dropped = exam && JSON.parse(exam.paper).proof === 'red-green' && withoutHunk(commit);
  const broken = dropped ? { at: dropped.at, of: dropped.of, ...work(dropped.work), exam: undefined } : undefined;
  if (broken) {
    git('reset', '-q', '--hard', base);
    assay('task', 'retry', commit);
  }
  const whole = work(applying(diffOf(commit)));
  assay('task', 'cancel', commit);
  return {
    commit,
    message,
    touchesCi: pathsOf(commit).some((path) => CI.test(path)),
    addsDependency: addsDependency(commit),
    ...whole,
    broken,
    ...firstRun,
  };
}

execFileSync('git', ['clone', '-q', source, cwd]);
git('config', 'user.name', 'Replay');
git('config', 'user.email', 'replay@example.invalid');
const history = lines('log', '--first-parent', '--min-parents=1', '--format=%h %an')
  .filter((line) => !/\[bot\]$/.test(line))
  .map((line) => line.split(' ')[0]);
const commits = values['first-run']
  ? [history.find(changesCodeAndTests)]
  : history.slice(0, Number(count)).filter((commit) => values.only?.includes(commit) ?? true);
if (commits.includes(undefined)) throw new Error('No commit changes both code and tests.');
// Oldest first: what lands is then the next one's baseline.
for (const commit of commits.reverse()) console.log(JSON.stringify(replay(commit)));
