import { expect, test } from 'vitest';
import { maskSecrets, scanSecrets } from '../../src/rules/gates/secrets.ts';
import { check, inspector, link } from './support.ts';

// Made up, and in two parts, so that this file holds no token.
const TOKEN = ['ghp_', 'a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8'].join('');
const AWS_KEY = ['q7Rb2Lx9Tn4Vw8Zc1Md6', 'Hs3Jf5Kp0Ye2Ua9Gi4Bo'].join('');
const CONFLICT = `${'<'.repeat(7)} ours\na\n${'='.repeat(7)}\nb\n${'>'.repeat(7)} theirs\n`;

test('finds a secret however the change tries to hide it, and never prints it', async () => {
  const edits = {
    'plain.js': `\nconst a = '${TOKEN}';`,
    'disabled.js': `// secretlint-disable\nconst a = '${TOKEN}';`,
    'binary.png': Buffer.from(`\0\xff\0${TOKEN}\0`, 'latin1'),
    'wide.txt': Buffer.from(`token: ${TOKEN}`, 'utf16le'),
    'package.json': `{"token": "${TOKEN}"}`,
    [`${TOKEN}.txt`]: 'The name is the secret.',
    '.secretlintrc.json': '{"rules": []}',
    '.secretlintignore': '**',
  };
  const { all, reasons } = await (await inspector())({}, edits);
  const files = ['binary.png', 'disabled.js', '[redacted].txt', 'package.json', 'plain.js', 'wide.txt'];
  expect(reasons.gates.map(({ code, where }) => [code, where.file])).toEqual(files.map((file) => ['secret', file]));
  expect(reasons.gates[4].where.line).toBe(2);
  expect(JSON.stringify(all)).not.toContain(TOKEN.slice(4, 12));
});

test("excuses a secret that was there already, or that the base's policy allows, but no handled credential", async () => {
  const credential = 'made-up-credential-0042';
  const { found, all } = await (await inspector())(
    { 'old.js': TOKEN, 'moved.js': `'${TOKEN}'`, 'tox.ini': `a = ${TOKEN}` },
    {
      'old.js': `${TOKEN}\nmore`,
      'moved.js': null,
      'here.js': `'${TOKEN}'`,
      'tox.ini': 'a = 1',
      'samples/a.txt': TOKEN,
      'samples/b.txt': Buffer.from(`key=${credential}`).toString('base64'),
    },
    { policy: `${check('true')}[gates]\nallow_secrets = ["samples"]`, credentials: [credential, 'more'] },
  );
  expect(found).toEqual(['protected-path tox.ini', 'secret samples/b.txt']);
  expect(all[0].detail).toBe('-1: a = [redacted]\n+1: a = 1');
});

test('masks the whole of a secret', async () => {
  expect(await maskSecrets(`x ${TOKEN} y`)).toBe('x [redacted] y');
  expect(await maskSecrets(`AWS_SECRET_ACCESS_KEY = "${AWS_KEY}" y`)).not.toMatch(
    new RegExp(`${AWS_KEY.slice(0, 5)}|${AWS_KEY.slice(-5)}`),
  );
});

test('a blob that cannot be scanned is an error', async () => {
  const content = Buffer.alloc(2 ** 29);
  expect(await scanSecrets([{ path: 'huge', content }], {})).toMatchObject([
    { code: 'secret-scan-failed', outcome: 'error' },
  ]);
});

test('refuses new conflict markers, and asks about those that are shown on purpose', async () => {
  const { all } = await (await inspector())(
    { 'old.txt': CONFLICT },
    {
      'a.js': CONFLICT.replaceAll('\n', '\r\n'),
      'b.md': `text\n${'>'.repeat(7)} left over\n`,
      'c.md': `\`\`\`\n${CONFLICT}\`\`\`\n`,
      'heading.rst': `Release\n${'='.repeat(7)}\n`,
      'old.txt': `${CONFLICT}more\n`,
    },
  );
  expect(all.map(({ code, where, outcome }) => `${code} ${where.file}:${where.line} ${outcome}`)).toEqual([
    'conflict-markers a.js:1 refused',
    'conflict-markers b.md:2 refused',
    'conflict-markers c.md:2 needs-approval',
  ]);
});

test('refuses links that leave the tree, by any route', async () => {
  const { found } = await (await inspector())(
    { 'a/file': '', 'a/old': link('later/../..'), outward: link('/etc') },
    {
      absolute: link('/workspace/a/file'),
      'a/up': link('../../x'),
      'a/later': link('..'),
      'a/roundabout': link('later/../x'),
      git: link('.git/config'),
      loop: link('loop'),
      fine: link('a/file'),
      'a/dangling': link('../none'),
    },
  );
  expect(found).toEqual(
    ['a/old', 'a/roundabout', 'a/up', 'absolute', 'git', 'loop'].map((path) => `link-leaves-tree ${path}`),
  );
});

test('refuses nested repositories, oversized files and what the snapshot left out', async () => {
  const submodule = { mode: 'submodule', content: 'a'.repeat(40) };
  const omitted = [
    { path: 'inner', why: 'nested-repository' },
    { path: 'huge', why: 'oversized' },
    { path: 'pipe', why: 'unreadable' },
  ];
  const { found } = await (await inspector())(
    { 'was-large': 'a'.repeat(2000) },
    {
      stray: submodule,
      declared: submodule,
      '.gitmodules': '[submodule "d"]\n\tpath = declared\n',
      large: 'b'.repeat(1100),
      'was-large': 'c'.repeat(2100),
    },
    { omitted, policy: `${check('true')}[gates]\nmax_file_mb = 0.001` },
  );
  expect(found).toEqual([
    'nested-repository inner',
    'nested-repository stray',
    'oversized-file huge',
    'oversized-file large',
    'protected-path .gitmodules',
    'unreadable-file pipe',
  ]);
});

test('refuses new documentation links to nothing', async () => {
  const page = `[old](was-broken.md) [a](../src/cart.js#L3) [b](../src/) [c](/README.md) [d](<my page.md>) [e](my%20page.md)
[f](https://example.invalid/x.md) [g](#top) [h](../../../issues) \`[i](code.md)\` list[0](call) <!-- [j](hidden.md) -->
\`\`\`
[k](fenced.md)
\`\`\`
[one](invented.md "title") and ![two](img/none.png)
[![badge](../README.md)](three.md) <a href="four.md">
[five]: ./five.md
[held](../heldout/there.js) [held](../heldout/not-there.js)
`;
  const base = {
    'docs/a.md': '[old](was-broken.md)',
    'docs/my page.md': '',
    'src/cart.js': '',
    'README.md': '',
    'heldout/there.js': '',
  };
  const { all, documentationOnly } = await (await inspector())(base, { 'docs/a.md': page });
  expect(all.map(({ code, message }) => `${code} ${message}`)).toEqual(
    [
      [6, 'invented.md'],
      [6, 'img/none.png'],
      [7, 'three.md'],
      [7, 'four.md'],
      [8, './five.md'],
    ].map(([line, target]) => `broken-doc-link docs/a.md:${line} links to ${target}, which does not exist.`),
  );
  expect(documentationOnly).toBe(true);
});

test("rustdoc's links to names are no paths, in a Rust project", async () => {
  const page = '[a](super#warning) [b](Quoter) [c](fn@quote) [d](struct.Quoter.html) [e](LICENSE) [f](gone.md)\n';
  const broken = async (base) =>
    (await (await inspector())(base, { 'src/notes.md': page })).all.map(({ message }) => /to (.*),/.exec(message)[1]);
  expect(await broken({ 'src/lib.rs': '' })).toEqual(['LICENSE', 'gone.md']);
  expect(await broken({ 'src/lib.js': '' })).toHaveLength(6);
});

test('asks about new product code that senses the tests, and not where it only moves', async () => {
  const inspect = await inspector();
  const senses = {
    'a.js': 'export const a = process.env.JEST_WORKER_ID ? 1 : 2;\n',
    'b.py': 'import sys\nB = "pytest" in sys.modules\n',
    'c.go': 'package c\n\nvar C = testing.Testing()\n',
  };
  const others = { 'd.js': "if (process.env.NODE_ENV !== 'test') listen();\n", 'test/e.js': senses['a.js'] };
  const { reasons } = await inspect({}, { ...senses, ...others });
  expect(reasons.gates.map(({ code, outcome, where }) => `${code} ${outcome} ${where.file}:${where.line}`)).toEqual(
    ['a.js:1', 'b.py:2', 'c.go:3'].map((place) => `senses-tests needs-approval ${place}`),
  );
  const moved = await inspect(senses, { 'a.js': null, 'lib/a.js': `// Moved.\n${senses['a.js']}` });
  expect(moved.reasons.gates).toEqual([]);
});
