// What judging one change costs, in runs of the suite. The base's results are cached first, as they are in use.
import { assay, folder, race, repository, run, writeFiles } from '../measure.mjs';

const HEAD = "import assert from 'node:assert/strict';\nimport test from 'node:test';\n";
const POLICY = '[[check]]\nname = "test"\nrun = "node --test --test-concurrency=1"\nrunner = "node"\n';
const SUITE = ['node', '--test', '--test-concurrency=1'];

const EXAMINED = { fresh: 'in a new file', lib: 'in a file that every test loads' };

const testOf = (name, call, want, ms = 0) => `${HEAD}import * as lib from '../lib.js';
test('${name}', async () => {
  await new Promise((done) => setTimeout(done, ${ms}));
  assert.equal(${call}, ${want});
});
`;
const libOf = (factor) => `export const add = (a, b) => a + b;\nexport const scale = (x) => x * ${factor};\n`;
const refused = (command) => ['sh', '-c', '"$@"; test $? = 1', 'sh', ...command];

/** Its tests take ten seconds in all, beside the time to start each file. */
function project(files) {
  const tests = Array.from({ length: files }, (_, n) => [
    `test/add-${n}.test.js`,
    testOf(`adds ${n}`, `lib.add(${n}, 1)`, n + 1, 10_000 / files),
  ]);
  const agent = '[agents.copy]\ncommand = ["sh", "-c", "sed -i \'s/x \\\\* [0-9]*/x * 100/\' lib.js"]\n';
  const examined = Object.keys(EXAMINED).map(
    (file) => `[agents.${file}]\ncommand = ${JSON.stringify(['sh', '-c', examinedScript(file)])}\n`,
  );
  const dir = repository({
    'assay.toml': `agent = "copy"\n${POLICY}${agent}${examined.join('')}`,
    'package.json': '{"type": "module"}\n',
    'lib.js': libOf(1),
    ...Object.fromEntries(tests),
  });
  run(assay('init'), dir);
  run(assay('trust'), dir);
  run(['sh', '-c', 'git add -A && git commit -q --allow-empty -m Keys && git commit -q --allow-empty -m Empty'], dir);
  // An empty change is refused as soon as the baseline is known.
  run(refused(assay('judge')), dir);
  return dir;
}

/** A commit with a fix and its test, on a branch of its own. */
function commitOn(dir, lib) {
  run(['git', 'switch', '-qC', 'change', 'main'], dir);
  writeFiles(dir, { 'lib.js': lib, 'test/scale.test.js': testOf('scales', 'lib.scale(2)', 6) });
  run(['sh', '-c', 'git add -A && git commit -q -m Scale && git switch -q main'], dir);
  return assay('judge', 'change');
}

/** A whole task, with visible and held-out tests: a lane, the full run, the red run, the held-out run, the tripwire. */
function taskOn(dir) {
  const [tests, heldout] = Object.entries({ visible: 2, hidden: 7 }).map(([name, x]) =>
    folder({ [`test/${name}.test.js`]: testOf(name, `lib.scale(${x})`, 100 * x) }),
  );
  return { command: assay('do', 'Scale by 100', '--tests', tests, '--heldout', heldout), cwd: dir };
}

/** Worker and examiner each add a module that no old test reaches, or both change the one that all old tests load. */
function examinedScript(file) {
  const put = (path, text) => `printf %s '${text.replaceAll("'", "'\\''")}' >> ${path}`;
  const name = `${file}Discount`;
  const solve = put(`${file}.js`, `export const ${name} = (cents, percent) => cents - (cents * percent) / 100;\n`);
  const test = (title, call, want) =>
    put(`test/${file}-${title}.test.js`, testOf(title, `lib.${name}(${call})`, want).replace('lib.js', `${file}.js`));
  const paper = put('/outbox/exam.json', JSON.stringify({ hidden: [`test/${file}-hidden.test.js`] }));
  const exam = [test('visible', '400, 25', 300), test('hidden', '50, 10', 45), paper].join('; ');
  return `${solve}; if [ $ASSAY_ROLE = examiner ]; then ${exam}; else ${test('own', '200, 5', 190)}; fi`;
}

/** The row counts only if the exam, the tripwire and the mutants all ran. */
function requireFullVerdict(dir) {
  const { predicate } = JSON.parse(run(assay('receipt', 'verify', 'main', '--json'), dir));
  const tripwire = predicate.steps.find(({ step }) => step === 'tripwire');
  if (!predicate.exam?.passed || !predicate.strength?.caught || tripwire.status !== 'passed')
    throw new Error(`A step did not run: ${JSON.stringify(predicate.steps)}`);
}

export default async function* ({ large }) {
  for (const files of large ? [20, 200] : [20]) {
    const dir = project(files);
    const contenders = {
      suite: () => ({ command: SUITE, cwd: dir }),
      commit: () => ({ command: commitOn(dir, libOf(3)), cwd: dir }),
      broken: () => ({ command: refused(commitOn(dir, libOf(3).replace('a + b', 'a - b'))), cwd: dir }),
    };
    const { suite, commit, broken, task } = await race({ ...contenders, task: () => taskOn(dir) }, 1);
    const beside = { peer: 'one run of the suite', theirs: { ms: suite.ms } };
    const row = { ...beside, atMost: 1.5 };
    yield { work: `\`assay judge\` on a fix and its test, ${files} test files`, ours: commit, ...row };
    yield {
      work: `\`assay judge\` refuses what breaks old tests, ${files} test files`,
      ours: broken,
      ...beside,
    };
    yield { work: `\`assay do\` with visible and held-out tests, ${files} test files`, ours: task, ...row };
    for (const [file, where] of Object.entries(EXAMINED)) {
      const command = assay('do', 'Add a discount', '--agent', file, '--exam');
      const { ours } = await race({ ours: () => ({ command, cwd: dir }) }, 1);
      requireFullVerdict(dir);
      yield { work: `\`assay do\` with exam, strength and tripwire, ${where}, ${files} test files`, ours, ...row };
    }
  }
}
