import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cutTests, isReportedAs } from '../../src/languages/cut.ts';
import { definedTests, readSyntax } from '../../src/languages/outline.ts';

const LANGUAGES = {
  'a.test.js': {
    head: "import test, { describe } from 'node:test';\n",
    group: (name, tests) => `\ndescribe('${name}', () => {${tests}});\n`,
    test: (name) => `\n  // About ${name}.\n  test('${name}', () => {\n    check(1);\n  });\n`,
  },
  'test_a.py': {
    head: 'import pytest\n',
    group: (name, tests) => `\nclass Test${name}:${tests}`,
    test: (name) => `\n    # About ${name}.\n    def ${name}(self):\n        assert pytest\n`,
  },
};

test.each(Object.entries(LANGUAGES))(
  'in %s, what is cut is gone, and what is left still parses',
  async (path, write) => {
    const groups = fc.array(fc.array(fc.boolean(), { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 3 });
    const property = fc.asyncProperty(groups, async (keeps) => {
      const named = keeps.map((group, g) => group.map((keep, t) => ({ keep, name: `test_${g}_${t}` })));
      const source =
        write.head +
        named.map((group, g) => write.group(`G${g}`, group.map(({ name }) => write.test(name)).join(''))).join('');
      const kept = named.flat().flatMap(({ keep, name }) => (keep ? name : []));
      const cut = await cutTests(path, source, ({ titles }) => !kept.includes(titles.at(-1)[0]));
      expect(cut === undefined).toBe(kept.length === 0);
      if (!cut) return;
      expect([...new Set(cut.match(/test_\d_\d/g))]).toEqual(kept);
      expect((await definedTests(path, cut)).named.map((titles) => titles.at(-1))).toEqual(kept);
      expect(await readSyntax(path, cut, (root) => root.hasError)).toBe(false);
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  },
);

test('a Go file loses the imports that only the cut test used, and a subtest counts as its parent', async () => {
  const keep = 'func TestKeep(t *testing.T) {\n\tt.Run("sub", nil)\n}\n';
  const source = `package a\n\nimport (\n\t"strings"\n\t"testing"\n)\n\n${keep}\n// TestCut is secret.\nfunc TestCut(t *testing.T) {\n\tstrings.ToUpper("a")\n}\n`;
  const cut = await cutTests('a_test.go', source, (written) => !isReportedAs(written, 'TestKeep/sub'));
  expect(cut).toBe(`package a\n\nimport (\n\t"testing"\n)\n\n${keep}`);
});
