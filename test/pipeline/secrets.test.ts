import { createHash } from 'node:crypto';
import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Rig, until } from '../support/rig.ts';
import { act, fenced, filesHolding, handler, js, map, root, run, shell, textModel } from './support.ts';

const SECRET = 'hunter2-correct-horse';
const REVERSED = [...SECRET].reverse().join('');
const CONTEXT = '::CTX { $0xKEY: "ENV:KEY" }';
const GIVEN = ['--env', 'KEY'];
const REDACTED = '[redacted]';
const sha256 = (text) => createHash('sha256').update(text).digest('hex');

test('a secret, and what is computed from it, is in no output, file, cache or model request', async () => {
  const rig = new Rig();
  const model = await textModel(fenced('raise ValueError($0xBACK)'), fenced('return $0xBACK + "!"'));
  const source = root(
    CONTEXT,
    act('BACK', 'print($0xKEY[::-1])\nreturn $0xKEY[::-1]'),
    js('NEXT', 'console.log($0xBACK); return { [$0xBACK]: $0xBACK.toUpperCase() }'),
    act('RAISES', 'raise type($0xBACK, (Exception,), {})($0xBACK)'),
    js('THROWS', 'const named = { [$0xBACK]() { throw new Error($0xBACK) } }; named[$0xBACK]()'),
    shell('EXITS', 'echo "$0xBACK"; echo "$0xBACK" >&2; exit 3'),
    act('PARTS', 'return [$0xBACK]'),
    map('EACH', '$0xPARTS', 'return {}[$0xX]'),
    act('ASSERTS', 'return 1', { asserts: 'ASSERT $0xBACK == "no" OR WARN ASSERT $0xNEXT.missing OR WARN' }),
    act('IF', 'return 1', { condition: '[1][$0xBACK]' }),
    act('FIXED', 'return $0xBACK', { asserts: 'ASSERT $0xFIXED == $0xBACK + "!" OR RETRY' }),
    act('VARIABLE', 'import os\nreturn os.environ["KEY"][::-1]'),
    act('UNNAMED', 'import os\nreturn [value for value in os.environ.values() if "horse" in value]'),
    handler('TELL', '', 'return $0xFAILURES'),
  );
  const env = { KEY: SECRET, ...model.anthropic };
  const { value, node, stdout, stderr } = await run(rig, source, ['--cache', '--env', 'KEY'], env);
  expect(value).toMatchObject({ KEY: REDACTED, BACK: REDACTED, NEXT: REDACTED, FIXED: REDACTED, VARIABLE: REDACTED });
  expect([value.ASSERTS, value.UNNAMED, value.TELL.length]).toEqual([1, [], 5]);
  expect(node.EACH.output.error).toMatch(/^Element 0: It raised KeyError\. The rest is withheld/);
  const audit = await rig.start(['pipeline', 'audit'], { env }).done;

  const forms = [SECRET, REVERSED, REVERSED.toUpperCase()].flatMap((text) => [text, sha256(text), sha256(`"${text}"`)]);
  expect(model.requests).toHaveLength(3);
  for (const text of [stdout, stderr, audit.stdout, ...model.requests]) {
    expect(forms.filter((form) => text.includes(form))).toEqual([]);
  }
  expect(filesHolding(rig.base, forms)).toEqual([]);
});

test('no stored hash depends on a secret', async () => {
  const rig = new Rig();
  const source = root(
    CONTEXT,
    act('A', 'return int($0xKEY) + 1'),
    act('H', 'import hashlib\nreturn hashlib.sha256($0xKEY.encode()).hexdigest()', { intent: 'std.sec.hash.sha2' }),
    act('HEX', 'return $0xKEY.encode().hex()'),
    act('OFHEX', 'import hashlib\nreturn hashlib.sha256($0xHEX.encode()).hexdigest()', { intent: 'std.sec.hash.sha2' }),
  );
  const [one, two] = [await run(rig, source, GIVEN, { KEY: '1234' }), await run(rig, source, GIVEN, { KEY: '9876' })];
  expect(one.value).toEqual({ KEY: REDACTED, A: REDACTED, H: REDACTED, HEX: REDACTED, OFHEX: REDACTED });
  expect(one.log.sys.root_fingerprint).toBe(two.log.sys.root_fingerprint);
});

test('two intents release a result, and only one that Assay can check', async () => {
  const hash = { intent: 'std.sec.hash.sha2' };
  const mask = { intent: 'std.sec.mask.pii' };
  const digest = 'import hashlib\nreturn hashlib.sha256($0xKEY.encode()).hexdigest()';
  const { value, node } = await run(
    new Rig(),
    root(
      CONTEXT,
      act('HASH', digest, hash),
      act('AFTER', 'return $0xHASH[:4]'),
      act('UNTAGGED', digest),
      act('NOTHASH', 'return $0xKEY.encode().hex().ljust(64, "0")', hash),
      act('MASK', 'return $0xKEY[:2] + "***"', mask),
      act('PLAIN', 'return "key=" + $0xKEY', mask),
      act('HEX', 'return $0xKEY.encode().hex()', mask),
      act('BASE64', 'import base64\nreturn base64.b64encode(b"u:" + $0xKEY.encode()).decode()', mask),
    ),
    GIVEN,
    { KEY: SECRET },
  );
  const shown = Object.fromEntries(Object.entries(value).filter(([, held]) => held !== REDACTED));
  expect(shown).toEqual({ HASH: sha256(SECRET), AFTER: sha256(SECRET).slice(0, 4), MASK: 'hu***' });
  expect([node.HASH.released, node.MASK.released]).toEqual(['std.sec.hash.sha2', 'std.sec.mask.pii']);
});

test('a file that a tainted node wrote taints its readers, in this run and later ones', async () => {
  const rig = new Rig({ 'plain.txt': 'plain' });
  const readers = (name) => [
    act('NAMED', `return open("${name}").read()`, { safety: 'l1' }),
    shell('ANY', 'cat *.txt', { safety: 'l1' }),
    act('OTHER', 'return open("plain.txt").read()', { safety: 'l1' }),
  ];
  const writer = act('WRITE', 'return open("out.txt", "w").write($0xKEY[::-1])', { safety: 'l2' });
  const first = await run(rig, root(CONTEXT, writer, ...readers('out.txt')), GIVEN, { KEY: SECRET });
  expect(first.value).toMatchObject({ NAMED: REDACTED, ANY: REDACTED, OTHER: 'plain' });

  renameSync(join(rig.dir, 'out.txt'), join(rig.dir, 'moved.txt'));
  const later = await run(rig, root(...readers('moved.txt')));
  expect(later.value).toEqual({ NAMED: REDACTED, ANY: REDACTED, OTHER: 'plain' });
  expect(later.node.NAMED.redacted).toContain(first.log.sys.execution_id);
  expect(filesHolding(rig.base, [REVERSED])).toEqual(['repo/moved.txt']);

  rmSync(join(rig.dir, 'moved.txt'));
  expect((await run(rig, root(...readers('plain.txt')))).value.ANY.stdout).toBe('plain');
});

test('that holds for a new .env file, which nothing covers until the next run', async () => {
  const writer = act('WRITE', 'return open("app.env", "w").write($0xKEY[::-1])', { safety: 'l2' });
  const reader = act('READ', 'return open("app.env").read()', { safety: 'l1' });
  const { value } = await run(new Rig(), root(CONTEXT, writer, reader), GIVEN, { KEY: SECRET });
  expect(value.READ).toBe(REDACTED);
});

test('that holds even if the writing run was killed', async () => {
  const code = 'import time\nwith open("out.txt", "w") as file: file.write($0xKEY[::-1])\ntime.sleep(1000)';
  const rig = new Rig({ 'write.ae': root(CONTEXT, act('WRITE', code, { safety: 'l2' })) });
  const { child, done } = rig.start(['pipeline', 'run', 'write.ae', ...GIVEN], { env: { KEY: SECRET } });
  await until(() => existsSync(join(rig.dir, 'out.txt')) && rig.read('out.txt') === REVERSED);
  child.kill('SIGKILL');
  await done;
  expect((await run(rig, root(act('READ', 'return open("out.txt").read()', { safety: 'l1' })))).value.READ).toBe(
    REDACTED,
  );
});

test.each(['reader', 'writer'])('that holds for two runs at once, where the %s starts first', async (first) => {
  const waitFor = (name) => `import os, time\nwhile not os.path.exists("${name}"): time.sleep(0.02)\n`;
  const write = `open("writer", "w")\n${waitFor('reader')}with open("out.txt", "w") as file: file.write($0xKEY[::-1])`;
  const read = `open("reader", "w")\n${waitFor('written')}text = open("out.txt").read()\nopen("copy.txt", "w").write(text)`;
  const rig = new Rig({
    'writer.ae': root(
      CONTEXT,
      act('WRITE', `${write}\nopen("written", "w")\n${waitFor('copy.txt')}`, { safety: 'l2', type: null }),
    ),
    'reader.ae': root(act('READ', `${read}\nprint(text)\nreturn text`, { safety: 'l2' })),
  });
  const start = (name) =>
    rig.start(['pipeline', 'run', `${name}.ae`, '--json', ...GIVEN], { env: { KEY: SECRET } }).done;
  const runs = [start(first)];
  await until(() => existsSync(join(rig.dir, first)));
  runs.push(start(first === 'reader' ? 'writer' : 'reader'));
  for (const { code, stdout } of await Promise.all(runs)) {
    expect([code, stdout]).toEqual([0, expect.not.stringContaining(REVERSED)]);
  }
  expect(rig.read('copy.txt')).toBe(REVERSED);
  const later = await run(rig, root(act('READ', 'return open("copy.txt").read()', { safety: 'l1' })));
  expect(later.value.READ).toBe(REDACTED);
});

test('a secret that comes in through a file is still redacted', async () => {
  const rig = new Rig({ 'notes.txt': `token: ${SECRET}` });
  const source = root(
    CONTEXT,
    act('READ', 'text = open("notes.txt").read()\nprint(text)\nreturn text', { safety: 'l1' }),
    act('BACK', 'return $0xREAD[::-1]'),
  );
  const { value, node } = await run(rig, source, GIVEN, { KEY: SECRET });
  expect([value.READ, value.BACK, node.READ.printed]).toEqual([REDACTED, REDACTED, `token: ${REDACTED}\n`]);
});

test('a variable that is not set stops the run before it starts', async () => {
  const rig = new Rig({ 'p.ae': root(CONTEXT) });
  const { code, stderr } = await rig.assay('pipeline', 'run', 'p.ae', ...GIVEN);
  expect([code, stderr]).toEqual([2, expect.stringContaining('The variable KEY is not set.\n --> p.ae:2:17')]);
});
