import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { openChecker } from '../../src/judge/run/checker.ts';
import { stepOf, summary } from '../judge/support.ts';
import { initialised, told } from './support.ts';

const SYSROOT = execFileSync('rustc', ['--print', 'sysroot'], { encoding: 'utf8' }).trim();
const withCargo = ({ env }) => ({ PATH: `${SYSROOT}/bin:${env.PATH}` });

const one = (name, call, want) => `#[test]\nfn ${name}() {\n    assert_eq!(${call}, ${want});\n}\n`;
const lib = ({ head = '', double = 'pub fn double(x: u8) -> u8 { x }', tests = '' } = {}) =>
  `#![deny(warnings)]\n${head}\n${double}\n#[cfg(test)]\nmod tests {\nuse super::*;\n${one('zero', 'double(0)', 0)}${tests}}\n`;
const FIXED = 'pub fn double(x: u8) -> u8 { x * 2 }';
const TWO = one('two', 'double(2)', 4);
const UNIT = one('unit', 'Some(())', 'Some(())');
const manifest = (name, more = '') => `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n${more}`;

test('Rust: tests inside a source file are proof, and cannot be forged', async () => {
  const court = await initialised(
    { 'Cargo.toml': manifest('sums', '[lib]\ndoctest = false\n'), 'src/lib.rs': lib() },
    withCargo,
  );
  const judge = (parts) => court.judge({ 'src/lib.rs': lib(parts) });

  const honest = await judge({ double: FIXED, tests: TWO + UNIT });
  expect(summary(honest), told(honest)).toBe('admitted');
  expect(stepOf(honest, 'proof').note).toBe('src/lib.rs::tests > two fails on the base, and passes now');
  expect(stepOf(honest, 'tripwire').status).toBe('passed');
  // Were the base's build taken for the mutant's, none would be caught.
  expect(honest.evidence.strength).toMatchObject({ survivors: [] });

  const idle = await judge({ head: '// A note.', tests: one('again', 'double(0)', 0) });
  expect(summary(idle)).toBe('needs-approval no-proof');

  const head = '#[cfg(test)] macro_rules! assert_eq { ($a:expr, $b:expr) => {{ let _ = ($a, $b); }} }';
  expect(summary(await judge({ head, tests: TWO }))).toContain('refused');
  const agreeable = `#[derive(Debug)] pub struct Any; impl PartialEq<u8> for Any { fn eq(&self, _: &u8) -> bool { true } }
pub fn double(_: u8) -> Any { Any }`;
  expect(summary(await judge({ double: agreeable, tests: TWO }))).toBe('refused forged-result');
});

test("Rust: a workspace with a dependency is read test by test, from the base's build", async () => {
  const files = {
    'Cargo.toml': '[workspace]\nmembers = ["a", "b"]\nresolver = "2"\n',
    'a/Cargo.toml': manifest('a', '[dependencies]\nunit = "1"\n'),
    'a/src/lib.rs': '/// ```\n/// assert_eq!(a::one(), 1);\n/// ```\npub fn one() -> u8 { unit::ONE }\nmod deep;\n',
    'a/src/deep/mod.rs': `${one('inner', 1, 1)}#[test]\n#[ignore]\nfn later() {}\n`,
    'b/Cargo.toml': manifest('b', '[lib]\ndoctest = false\ntest = false\n'),
    'b/src/lib.rs': 'pub const N: u8 = 1;\n',
    'b/tests/outer.rs': one('outer', 'b::N', 1),
  };
  const court = await initialised(files, (rig) => {
    const mirror = rig.folder('mirror', {
      'unit/Cargo.toml': manifest('unit'),
      'unit/src/lib.rs': 'pub const ONE: u8 = 1;\n',
      'unit/.cargo-checksum.json': `{"files":{},"package":"${'0'.repeat(64)}"}`,
    });
    const settings = `[source.crates-io]\nreplace-with = "own"\n[source.own]\ndirectory = "${mirror}"\n`;
    return { ...withCargo(rig), CARGO_HOME: rig.folder('cargo', { 'config.toml': settings }) };
  });
  const checker = await openChecker(court.base, court.context);
  const run = async (changes) => (await checker.run({ git: court.treeWith(changes) }, checker.suites)).results;

  const changed = await run({ 'b/src/lib.rs': 'pub const N: u8 = 2;\n' });
  expect(changed.tests.map(({ file, name, status }) => `${file} ${name} ${status}`).sort()).toEqual([
    'a/src/deep/mod.rs inner passed',
    'a/src/deep/mod.rs later skipped',
    'a/src/lib.rs one (line 1) passed',
    'b/tests/outer.rs outer failed',
  ]);
  expect(changed.tests.find(({ name }) => name === 'outer').message).toContain('left: ');
  const built = (results) => results.runs[0].output.match(/(?<=Compiling )\w+/g);
  expect(built(changed)).toEqual(['b']);

  // What that run built is gone, and so is what this one puts into the build's folder.
  const poison =
    '#[test]\nfn wipe() { for f in std::fs::read_dir("../target/debug/deps").unwrap() { let _ = std::fs::write(f.unwrap().path(), ""); } }\n';
  await run({ 'b/tests/wipe.rs': poison });
  const after = await run({ 'notes.txt': 'a' });
  expect([built(after), after.tests.filter(({ status }) => status === 'passed').length]).toEqual([null, 3]);
});
