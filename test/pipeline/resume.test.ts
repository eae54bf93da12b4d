import { appendFileSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Rig, until } from '../support/rig.ts';
import { act, filesHolding, js, map, root, run, shell } from './support.ts';

const safety = 'state_mod';
const note = (what) => `with open("effects", "a") as file: file.write(${what} + " ")`;

test('a run that is killed at each of 20 nodes and resumed repeats no side effect, and has the same fingerprint', async () => {
  const numbers = Array.from({ length: 20 }, (_, index) => index + 1);
  const step = (n) =>
    `if [ -e stop${n} ]; then : > at${n}; sleep 600; fi; printf '${n} ' >> effects; echo "\${#0xS${n - 1}}"`;
  const source = root('::CTX { $0xS0: "" }', ...numbers.map((n) => shell(`S${n}`, step(n), { safety })));
  const undisturbed = await run(new Rig(), source);

  const rig = new Rig({ 'p.ae': source, ...Object.fromEntries(numbers.map((n) => [`stop${n}`, ''])) });
  for (const n of numbers) {
    const { child, done } = rig.start(['pipeline', 'run', 'p.ae', ...(n > 1 ? ['--resume'] : [])]);
    await until(() => existsSync(join(rig.dir, `at${n}`)), `node ${n}`);
    if (n === 2) expect((await rig.assay('pipeline', 'run', 'p.ae', '--resume')).stderr).toContain('is still running');
    child.kill('SIGKILL');
    await done;
    rig.write({ [`stop${n}`]: null });
  }
  const kept = readdirSync(rig.base, { recursive: true }).find((path) => /checkpoints\/./.test(path));
  appendFileSync(join(rig.base, kept), '\ntorn {"plain":{"js');
  const { log } = await run(rig, source, ['--resume']);
  expect(log.sys).toMatchObject({ global_status: 'SUCCESS', root_fingerprint: undisturbed.log.sys.root_fingerprint });
  expect(rig.read('effects')).toBe(`${numbers.join(' ')} `);
  expect(log.trace.filter(({ resumed }) => resumed)).toHaveLength(19);
});

test('--resume keeps finished elements and secret results, and runs what has changed', async () => {
  const rig = new Rig();
  const sourceWith = (edit = '') =>
    root(
      act('LIST', 'return [1, 2, 3]'),
      map('EACH', '$0xLIST', `if $0xX == 3: open("ready").close()\n${note('str($0xX)')}\nreturn $0xX`, { safety }),
      act('WRITE', `${note('"write"')}\nreturn 1${edit}`, { safety }),
      act('AFTER', `${note('"after"')}\nreturn $0xWRITE`, { safety }),
    ) +
    root(
      '::CTX { $0xKEY: "ENV:KEY" }',
      act('SIGN', 'open("signed", "a").write("x")\nreturn $0xKEY[::-1]', { safety }),
      act('USE', 'return $0xSIGN + str($0xEACH)', { asserts: 'ASSERT "yek" in $0xUSE' }),
    );
  const again = (flags, source = sourceWith(), KEY = 'made-up-key') =>
    run(rig, source, ['--env', 'KEY', '--max-parallel', '1', ...flags], { KEY });
  const effects = () => rig.read('effects').trim().split(' ').sort().join(' ');
  expect((await again([])).status).toMatchObject({ EACH: 'EXEC_ERROR', SIGN: 'COMPLETED', USE: 'SKIPPED' });
  expect(filesHolding(rig.base, ['yek-pu-edam', 'made-up-key'])).toEqual([]);

  rig.write({ ready: '' });
  const resumed = await again(['--resume']);
  expect([resumed.code, resumed.value.EACH, effects(), rig.read('signed')]).toEqual([
    0,
    [1, 2, 3],
    '1 2 3 after write',
    'x',
  ]);

  const changed = await again(['--resume'], sourceWith(' + 0'), 'another-made-up-key');
  expect([effects(), rig.read('signed')]).toEqual(['1 2 3 after after write write', 'x']);
  expect(changed.node.SIGN.output.error).toContain('It completed in the last run, so it is not run again');
  expect((await again(['--resume'])).node.WRITE.resumed).toBeUndefined();
});

test('_retries runs a node again, and a map can hold each element to assertions and go on past failures', async () => {
  const rig = new Rig();
  const retrying = (source, times) => source.replace('::META {', `::META { _retries: ${times},`);
  const withSections = (source, sections) => source.replace('  ::OUT', `${sections}\n::OUT`);
  const each = '::EACH { $0xONE: Type<Float> ASSERT $0xONE < $0xX * $0xMOST ASSERT $0xX != 4 OR WARN }';
  const divide = (name, options) => map(name, '$0xLIST', 'return 8 / $0xX', options);
  const source = root(
    '::CTX { $0xMOST: 3 }',
    retrying(
      act('FLAKY', `${note('"x"')}\nreturn len(open("effects").read())`, { safety, asserts: 'ASSERT $0xFLAKY > 2' }),
      3,
    ),
    retrying(js('BROKEN', 'throw new Error("always")'), 1),
    js('LIST', 'return [2, 1, 0, 4]'),
    withSections(divide('STOPS'), each),
    withSections(divide('GOES', { asserts: 'ASSERT len($0xBAD) == 2' }), `${each} ::FAILED { $0xBAD }`),
    js('READER', 'return $0xBAD.map(({ item }) => item)'),
  );
  const { node, value, stderr } = await run(rig, source);
  expect([node.FLAKY.status, node.FLAKY.retries, node.BROKEN.status, node.BROKEN.retries]).toEqual([
    'COMPLETED',
    1,
    'EXEC_ERROR',
    1,
  ]);
  const broken = 'ASSERT $0xONE < $0xX * $0xMOST failed. 8 < 3 is false.';
  expect(node.STOPS).toMatchObject({ status: 'VALIDATION_FAILED', output: { error: `Element 1: ${broken}` } });
  expect([value.GOES, value.READER]).toEqual([
    [4, null, null, 2],
    [1, 0],
  ]);
  expect(value.BAD).toEqual([
    { index: 1, item: 1, error: broken },
    { index: 2, item: 0, error: 'ZeroDivisionError: division by zero' },
  ]);
  expect(node.GOES.validation_results.map(({ passed }) => passed)).toEqual([true, false, false]);
  expect(stderr).toContain('2 elements failed, as $0xBAD lists');
  expect((await rig.ok('pipeline', 'audit', '--no-model')).stdout).toContain('2 elements failed');
});
