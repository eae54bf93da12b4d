import { join } from 'node:path';
import { judge } from '../../src/judge/judge.ts';
import { judgeContext } from '../../src/judging/context.ts';
import { policyAt } from '../../src/kernel/policy/policy.ts';
import { storeFolder } from '../../src/kernel/tree.ts';
import { openSandbox } from '../../src/sandbox/open.ts';
import { PYTHON, Rig, ROOT } from '../support/rig.ts';

export const RUNNERS = join(ROOT, 'test/tools/runners/node_modules');

export const policy = (run, runner, more = '') =>
  `[[check]]\nname = "test"\nrun = ${JSON.stringify(run)}\n${runner ? `runner = "${runner}"\n` : ''}${more}`;

const JS_HEAD = "import assert from 'node:assert/strict';\nimport test from 'node:test';\n";
export const jsTest = (name, call, want) => `test('${name}', () => {\n  assert.equal(${call}, ${want});\n});\n`;
export const jsTests = (...tests) => `${JS_HEAD}import * as lib from '../lib.js';\n${tests.join('')}`;
export const jsLib = (double = 'x', add = 'a + b') =>
  `export const add = (a, b) => ${add};\nexport const double = (x) => ${double};\n`;

/** A project whose add() works and whose double() does not. */
export const NODE = {
  'assay.toml': policy('node --test', 'node'),
  'package.json': '{"type": "module"}\n',
  'lib.js': jsLib(),
  'test/add.test.js': jsTests(jsTest('adds', 'lib.add(1, 2)', 3), jsTest('adds zero', 'lib.add(0, 0)', 0)),
};
export const NODE_FIX = { 'lib.js': jsLib('x * 2') };
export const NODE_TASK = {
  'test/double.test.js': jsTests(jsTest('two', 'lib.double(2)', 4), jsTest('five', 'lib.double(5)', 10)),
};

export const pyTest = (name, call, want) => `\ndef test_${name}():\n    assert ${call} == ${want}\n`;
export const pyTests = (...tests) => `import lib\n${tests.join('')}`;
export const pyLib = (double = 'x', add = 'a + b') =>
  `def add(a, b):\n    return ${add}\n\ndef double(x):\n    return ${double}\n`;
export const PYTEST = {
  'assay.toml': policy(`${PYTHON} -m pytest`, 'pytest'),
  'lib.py': pyLib(),
  'tests/test_add.py': pyTests(pyTest('adds', 'lib.add(1, 2)', 3)),
};

/** A repository, and the judge in this process with the real sandbox. It records each command that a sandbox ran. */
export async function openCourt(files, env = {}) {
  const rig = Rig.repo(files);
  Object.assign(rig.env, env);
  const project = await rig.project();
  const base = rig.git('rev-parse', 'HEAD');
  const real = await openSandbox(project, await policyAt(project.repository, base));
  const started = [];
  const sandbox = {
    identity: real.identity,
    start(command, grant, options) {
      started.push({ command: command.at(-1), grant, ...court.onStart?.(grant) });
      return real.start(command, grant, options);
    },
  };
  let folders = 0;
  const stored = (files) => storeFolder(project.store, rig.folder(`given-${folders++}`, files));
  const court = {
    rig,
    base,
    started,
    context: judgeContext(project, sandbox),
    onStart: undefined,
    treeWith(changes) {
      rig.git('checkout', '-q', '--detach', court.base);
      rig.commit(changes);
      return rig.git('rev-parse', 'HEAD^{tree}');
    },
    submission(changes, { tests = {}, heldout = {}, ...rest } = {}) {
      const candidate = court.treeWith({ ...tests, ...changes });
      const given = { tests: stored(tests), heldout: stored(heldout) };
      return { base: court.base, candidate, ...given, owns: [], mayEdit: [], proof: 'red-green', ...rest };
    },
    judge: (changes, options) => judge(court.submission(changes, options), court.context),
  };
  return court;
}

/** The outcome and each distinct code, as one string. */
export const summary = ({ outcome, reasons }) => [outcome, ...new Set(reasons.map(({ code }) => code))].join(' ');
export const stepOf = ({ evidence }, name) => evidence.steps.find(({ step }) => step === name);
