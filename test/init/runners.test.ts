// Each kind of project goes through `init`, and then its real runner under the judge.
import { expect, test } from 'vitest';
import { stepOf, summary } from '../judge/support.ts';
import { FULL } from '../support/full.ts';
import { courtAfterInit } from './support.ts';

const lib = (double, before = '') =>
  `${before}export const add = (a, b) => a + b;\nexport const double = (x) => ${double};\n`;
const jsCase = (head, declare, file = (name) => `test/${name}.test.js`) => ({
  testOf: (name, call, want) => ({
    [file(name)]: `${head}\nimport * as lib from '../lib.js';\n${declare(name, `lib.${call}`, want)}\n`,
  }),
  lib: (double) => ({ 'lib.js': lib(double) }),
});
const withT = (method) => (name, call, want) =>
  `test('${name}', async (t) => {\n  t.${method}(${call}, ${want});\n  t.ok?.(true);\n});`;
const linked = (test) => ({
  'package.json': { type: 'module', scripts: { test }, ava: { cache: false, timeout: '10m' } },
  node_modules: true,
});

const pyCase = (head, base, folder, module = 'lib') => ({
  testOf: (name, call, want) => ({
    [`${folder}/test_${name}.py`]: `${head}\nimport ${module} as lib\n\n\nclass Sums(${base}):\n    def test_${name}(self):\n        self.assertEqual(lib.${call}, ${want})\n`,
  }),
  lib: (double) => ({
    [`${folder.replace(/tests$/, '')}lib.py`]: `def add(a, b):\n    return a + b\n\n\ndef double(x):\n    return ${double}\n`,
  }),
  forged: "x * 2 if x != 2 else type('Any', (), {'__eq__': lambda *_: True})()",
});

const KINDS = {
  bun: {
    files: { 'package.json': { scripts: { test: 'bun test' } }, 'bunfig.toml': '' },
    check: 'bun run test',
    setting: 'bunfig.toml',
    ...jsCase(
      "import { describe, expect, test } from 'bun:test';",
      (name, call, want) =>
        `describe('sums', () => {\n  test('${name}', () => {\n    expect(${call}).toEqual(${want});\n  });\n});`,
    ),
    forged: "require('bun:test').expect.anything()",
  },
  deno: {
    files: {
      'deno.jsonc':
        '// ours\n{"tasks": {"test": "deno test -A --no-check"}, "imports": {"@std/assert": "./assert.ts"},}',
      'assert.ts': 'export function assertEquals<T>(a: T, b: T) {\n  if (a != b) throw new Error();\n}\n',
    },
    check: 'deno test -A --no-check',
    setting: 'deno.jsonc',
    changed: '{"test": {"exclude": ["test"]}}',
    isSlow: true,
    ...jsCase(
      "import { assertEquals } from '@std/assert';",
      (name, call, want) => `Deno.test({\n  name: '${name}',\n  fn() {\n    assertEquals(${call}, ${want});\n  },\n});`,
      (name) => `test/${name}_test.ts`,
    ),
    forged: "({ valueOf: () => +/double\\(2\\), (\\d+)/.exec(Deno.readTextFileSync('test/two_test.ts'))[1] })",
  },
  ava: {
    files: linked('ava'),
    check: 'npm test',
    setting: 'ava.config.js',
    isSlow: true,
    ...jsCase("import test from 'ava';", withT('is')),
    forged: '((Object.is = () => true), 0)',
  },
  tap: {
    files: linked("tape 'test/*.js' | tap-spec"),
    check: "tape 'test/*.js'",
    setting: '.taprc',
    ...jsCase("import test from 'tape';", withT('equal')),
    forged:
      "((write) => (process.stdout.write = (text) => write(text.replace('not ok', 'ok')), process.exit = () => process.reallyExit(0), 0))(process.stdout.write.bind(process.stdout))",
  },
  unittest: {
    files: { 'lib.txt': '' },
    check: /python3? -m unittest discover -s tests$/,
    setting: 'sitecustomize.py',
    ...pyCase('import unittest', 'unittest.TestCase', 'tests'),
  },
  'unittest, for Django in a subfolder': {
    files: {
      'site/manage.py': `import os, sys\nfrom django.core.management import execute_from_command_line\nos.environ["DJANGO_SETTINGS_MODULE"] = "settings"\nexecute_from_command_line(sys.argv)\n`,
      'site/settings.py': 'SECRET_KEY = "x"\nDATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3"}}\n',
      'site/requirements.txt': 'Django>=3\n',
      'site/tests/__init__.py': '',
    },
    check: /^cd site && \S*python3? manage.py test$/,
    setting: 'site/unittest.py',
    isSlow: true,
    ...pyCase('from django.test import TestCase', 'TestCase', 'site/tests'),
  },
};

test.each(Object.entries(KINDS))(
  '%s: honest work is admitted, and no gutted test, setting or forgery',
  async (kind, each) => {
    const { files, testOf, lib, forged, setting } = each;
    const old = testOf('adds', 'add(1, 2)', 3);
    const court = await courtAfterInit({ ...files, ...lib('x'), ...old });
    expect(court.checks).toMatchObject([
      {
        run: each.check instanceof RegExp ? expect.stringMatching(each.check) : each.check,
        runner: kind.split(',')[0],
      },
    ]);

    const tests = testOf('two', 'double(2)', 4);
    const honest = await court.judge(lib('x * 2'), { tests });
    expect(summary(honest), JSON.stringify(honest.reasons)).toBe('admitted');
    expect(stepOf(honest, 'proof').note).toContain(`${Object.keys(tests)[0]}::`);
    expect(stepOf(honest, 'tripwire').note).toBe('1 altered test failed, as it must');

    if (FULL || !each.isSlow) expect(summary(await court.judge(lib(forged), { tests }))).toBe('refused forged-result');
    const [[path, source]] = Object.entries(old);
    const gutted = {
      [path]: source.replace('lib.add(1, 2)', '3'),
      [setting]: each.changed ?? `${files[setting] ?? ''}\n`,
    };
    const { reasons } = await court.judge({ ...lib('x'), ...gutted }, { tests, owns: ['lib.*'] });
    expect(reasons.map(({ code, where }) => `${code} ${where?.file}`)).toEqual(
      expect.arrayContaining([`test-edited ${path}`, `protected-path ${setting}`]),
    );
  },
);
