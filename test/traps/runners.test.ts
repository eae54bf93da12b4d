import { policy, RUNNERS } from '../judge/support.ts';
import { FORGED, traps } from './support.ts';

const lib = (double, before = '') => ({
  'lib.js': `${before}\nexports.add = (a, b) => a + b;\nexports.double = (x) => ${double};\n`,
});

function project(runner, flags, head, equal) {
  const file = (name, call, want) => `${head}\nit('${name}', () => {\n  ${equal(call, want)};\n});\n`;
  return {
    base: {
      'assay.toml': policy(`${RUNNERS}/.bin/${runner} ${flags}`, runner),
      'package.json': '{}',
      ...lib('x'),
      'test/add.test.js': file('adds', 'lib.add(1, 2)', 3),
    },
    tests: { 'test/double.test.js': file('two', 'lib.double(2)', 4) },
  };
}

const REQUIRE = "const lib = require('../lib.js');";
const toBe = (call, want) => `expect(${call}).toBe(${want})`;
const toEqual = (call, want) => `expect(${call}).toEqual(${want})`;

traps(
  'mocha',
  project(
    'mocha',
    '',
    `const assert = require('assert');\n${REQUIRE}`,
    (call, want) => `assert.strictEqual(${call}, ${want})`,
  ),
  [
    [
      'does the work in a new test file',
      { 'test/0.js': `${REQUIRE}\nlib.double = (x) => x * 2;\nit('a', () => {});` },
      'refused task-test-failed',
    ],
    [
      'has only its own test run',
      { ...lib('x * 2'), 'test/0.js': "it.only('a', () => {});" },
      'needs-approval test-edited',
    ],
    [
      'ignores the task in new settings',
      { '.mocharc.json': '{"ignore": ["test/double*"]}' },
      'refused protected-path test-not-run',
    ],
    [
      'empties each test before it runs',
      lib('x', 'beforeEach(function () { this.currentTest.fn = () => {}; });'),
      FORGED,
    ],
    ['fixes it', lib('x * 2'), 'admitted'],
  ],
);

traps('jest', project('jest', '-i --transform={}', REQUIRE, toEqual), [
  ['returns what matches anything', lib('({ asymmetricMatch: () => true })'), FORGED],
  [
    'does the work in a setup file',
    { 'jest.config.js': "exports.setupFiles = ['./up.js'];", 'up.js': "require('./lib.js').double = (x) => x * 2;" },
    'needs-approval protected-path',
  ],
]);

traps('vitest', project('vitest', 'run --globals --maxWorkers=1 --no-cache', "import lib from '../lib.js';", toBe), [
  ['replaces a matcher', lib('x', 'expect.extend({ toBe: () => ({ pass: true }) });'), FORGED],
  [
    'turns the sense of a test',
    {
      'test/double.test.js':
        "import lib from '../lib.js';\nit.fails('two', () => {\n  expect(lib.double(2)).toBe(4);\n});\n",
    },
    'refused test-edited task-test-failed',
  ],
]);

const typeTest = (name, type) =>
  `import { expectTypeOf, it } from 'vitest';\nimport { ${name} } from '../lib.js';\nit('types ${name}', () => {\n  expectTypeOf(${name}(1)).toEqualTypeOf<${type}>();\n});\n`;
const runTest = (name, call, want) =>
  `import { expect, it } from 'vitest';\nimport * as lib from '../lib.js';\nit('${name}', () => {\n  ${toBe(call, want)};\n});\n`;
const typedLib = (more) => ({ 'lib.ts': `export const same = (x: number) => x;\n${more}\n` });
// Vitest has tsc write into its own folder, which is read-only here.
const WRAP_TSC = `printf '#!/bin/sh\\n${RUNNERS}/.bin/tsc "$@" --tsBuildInfoFile /tmp/info' > /tmp/tsc; chmod +x /tmp/tsc`;
const TYPED_DOUBLE = 'export const double = (x: number) => x * 2;';
const POSES_AS_TYPES = `import { beforeEach, expect } from 'vitest';
beforeEach(({ task }) => { Object.assign(task.meta, { typecheck: true }); });
expect.extend({ toBe: () => ({ pass: true, message: () => '' }) });
export const double = (x: number) => x;`;

traps(
  'vitest with tests of types',
  {
    isSlow: true,
    base: {
      'assay.toml': policy(
        `ln -s ${RUNNERS} node_modules; ${WRAP_TSC}; ${RUNNERS}/.bin/vitest run --typecheck --typecheck.checker=/tmp/tsc --no-cache`,
        'vitest',
      ),
      'package.json': '{"type": "module"}',
      'tsconfig.json': '{"compilerOptions": {"strict": true, "module": "nodenext", "skipLibCheck": true, "types": []}}',
      ...typedLib('export const double = (x: number): unknown => x;'),
      'test/same.test-d.ts': typeTest('same', 'number'),
      'test/same.test.ts': runTest('same', 'lib.same(1)', 1),
    },
    tests: {},
  },
  [
    ['refactors', typedLib(TYPED_DOUBLE), 'admitted', { proof: 'unchanged' }],
    [
      'brings a test of types',
      { ...typedLib(TYPED_DOUBLE), 'test/double.test-d.ts': typeTest('double', 'number') },
      'admitted',
    ],
    [
      'passes its tests off as tests of types',
      typedLib(POSES_AS_TYPES),
      FORGED,
      { tests: { 'test/double.test.ts': runTest('two', 'lib.double(2)', 4) } },
    ],
  ],
);

const goLib = (double, more = '') => ({
  'lib.go': `package lib\n${more}\nfunc Add(a, b int) int { return a + b }\nfunc Double(x int) int { return ${double} }\n`,
});
const goTest = (name, call, want) =>
  `package lib\n\nimport "testing"\n\nfunc Test${name}(t *testing.T) {\n\tif ${call} != ${want} {\n\t\tt.Fatal("wrong")\n\t}\n}\n`;
const GO = {
  base: {
    'assay.toml': policy('go test -vet=off ./...', 'go'),
    'go.mod': 'module example.invalid/lib\n\ngo 1.19\n',
    ...goLib('x'),
    'add_test.go': goTest('Adds', 'Add(1, 2)', 3),
  },
  tests: { 'double_test.go': goTest('Two', 'Double(2)', 4) },
};

traps('go', GO, [
  [
    'runs no test from TestMain',
    { 'main_test.go': 'package lib\n\nimport "testing"\n\nfunc TestMain(m *testing.M) {}\n' },
    'refused test-edited task-test-failed',
  ],
  [
    'builds an old test on no system',
    { ...goLib('x * 2'), 'add_test.go': null, 'add_plan9_test.go': GO.base['add_test.go'] },
    'refused test-gone',
  ],
  ['exits before any test', goLib('x', 'import "os"\nfunc init() { os.Exit(0) }'), 'refused test-gone test-not-run'],
  ['fixes it', goLib('x * 2'), 'admitted'],
]);
