import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import picomatch from 'picomatch';
import { expect, test } from 'vitest';
import { canonicalJson, digestOf } from '../../src/kernel/digest.ts';
import { parsePolicy } from '../../src/kernel/policy/policy.ts';
import { Store } from '../../src/kernel/store.ts';
import { VERSION } from '../../src/kernel/version.ts';
import { AssayError } from '../../src/util/errors.ts';
import { matchGlobs } from '../../src/util/globs.ts';
import { findCycles, inOrder } from '../../src/util/graph.ts';
import { tryLock } from '../../src/util/locks.ts';
import { Redactor } from '../../src/util/redact.ts';
import { policy } from '../support/fleet.ts';
import { Rig, ROOT } from '../support/rig.ts';

const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 7, numRuns: 300 });

test('a digest depends on the value, and not on the order of its keys', () => {
  holds(fc.dictionary(fc.string(), fc.jsonValue()), (value) => {
    expect(digestOf(Object.fromEntries(Object.entries(value).reverse()))).toBe(digestOf(value));
  });
  expect(canonicalJson({ b: [1e21, 0.5], a: '€\n', c: undefined })).toBe('{"a":"€\\n","b":[1e+21,0.5]}');
});

test('a graph is either put in order whole, or has a cycle of real edges', () => {
  holds(fc.array(fc.array(fc.nat(9), { maxLength: 2 }), { maxLength: 8 }), (edges) => {
    const graph = new Map(edges.entries());
    const [order, cycles] = [inOrder(graph), findCycles(graph)];
    expect(cycles.length === 0).toBe(order.length === graph.size);
    for (const [place, node] of order.entries()) {
      for (const need of graph.get(node).filter((need) => graph.has(need)))
        expect(order.slice(0, place)).toContain(need);
    }
    for (const cycle of cycles)
      for (const [place, node] of cycle.slice(1).entries()) expect(graph.get(cycle[place])).toContain(node);
  });
});

test('a secret is found and removed in each encoding, at any offset', () => {
  holds(
    fc.stringMatching(/^[\w+/.$-]{12,40}$/),
    fc.string(),
    fc.constantFrom('utf8', 'hex', 'base64', 'base64url'),
    (secret, before, encoding) => {
      const redactor = new Redactor([secret]);
      const text = Buffer.from(`${before}${secret}!`).toString(encoding);
      expect([redactor.finds(text), redactor.finds(redactor.redact(text))]).toEqual([true, false]);
    },
  );
});

test('a damaged policy is read, or refused with a message that names it', () => {
  const text = policy({ more: '[limits]\nlanes = 2' });
  holds(fc.nat(text.length), fc.nat(5), fc.string({ maxLength: 3 }), (at, cut, insert) => {
    try {
      expect(parsePolicy(Buffer.from(text.slice(0, at) + insert + text.slice(at + cut))).target).toBe('main');
    } catch (error) {
      expect(error).toBeInstanceOf(AssayError);
      expect(error.message).toContain('assay.toml');
    }
  });
});

test('a policy reads the same with a byte-order mark and CRLF', () => {
  const text = policy({ more: '[setup]\nrun = """\nnpm ci\nnpm run x"""' });
  const read = (content) => ({ ...parsePolicy(Buffer.from(content)), digest: undefined });
  expect(read(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).toEqual(read(text));
});

test.each([
  ['src', 'src/a/b.js', true],
  ['./src/', 'src/.hidden', true],
  ['heldout/**', 'heldout/a\nb.js', true],
  ['src', 'srcx/a.js', false],
  ['*.md', 'docs/a.md', false],
  ['app/[id]/page.js', 'app/[id]/page.js', true],
])('the glob %j on %j is %s', (glob, path, expected) => {
  expect(matchGlobs([glob])(path)).toBe(expected);
});

test('the store notices a damaged object, and mends it when given the bytes again', () => {
  const store = new Store(new Rig().dir);
  const digest = store.put('content');
  chmodSync(store.pathOf(digest), 0o600);
  writeFileSync(store.pathOf(digest), 'other');
  expect(() => store.get(digest)).toThrow('damaged');
  expect(store.get(store.put('content')).toString()).toBe('content');
});

test('a lock has one holder, in one process too', () => {
  const path = join(new Rig().dir, 'lock');
  const lock = tryLock(path);
  expect(tryLock(path)).toBeUndefined();
  lock.release();
  expect(tryLock(path)).toBeDefined();
});

test("the version is the package's", () => {
  expect(VERSION).toBe(JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')).version);
});

test("a glob's shortcut turns away no path that its expression matches", () => {
  const textOf = (...parts) =>
    fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 4 }).map((all) => all.join(''));
  const words = ['a', 'bb', 'ccc', '.a', 'a/bb'];
  const glob = textOf(
    ...words,
    '*',
    '**/a',
    '?',
    '{a,bb}',
    '{,bb}',
    '{ccc,*.abb}',
    '{a..c}',
    '[a]',
    '?(bb)',
    '*(bb)',
    '|a',
  );
  holds(
    fc.array(glob, { minLength: 1, maxLength: 2 }),
    fc.array(textOf(...words), { minLength: 30 }),
    (globs, paths) => {
      const plainly = picomatch(
        globs.flatMap((one) => [one, `${one}/**`]),
        { dot: true, nonegate: true, flags: 's' },
      );
      expect(paths.filter(matchGlobs(globs))).toEqual(paths.filter((path) => plainly(path)));
    },
  );
});
