import { expect, test } from 'vitest';
import { isTestFile } from '../../src/rules/reported.ts';
import { check, inspector } from './support.ts';

const words = (text) => text.trim().split(/\s+/);
const filled = (paths, text) => Object.fromEntries(paths.map((path) => [path, `${text} ${path}\n`]));

test("protects every language's build and runner settings, and not the code that is named like them", async () => {
  const settings = words(`.cargo/config.toml crates/a/.cargo/config build.rs crates/a/build.rs crates/b/make.rs
    rust-toolchain rust-toolchain.toml .config/nextest.toml .mvn/maven.config mvnw settings.gradle.kts gradle.properties
    gradle/wrapper/gradle-wrapper.properties gradle/libs.versions.toml buildSrc/src/Plugin.kt build.sbt
    src/test/resources/junit-platform.properties Rakefile lib/tasks/test.rake .rspec boot/first.rb sum.gemspec
    CMakeLists.txt cmake/Tests.cmake CMakePresets.json meson.build phpunit.xml phpunit.xml.dist phpunit.dist.xml
    boot/start.php Sum/Sum.csproj Directory.Build.props mix.exs Package.swift .proverc .bazelrc`);
  const product = words('crates/a/src/build.rs src/main/java/gradle/Task.java lib/rake.rb build/notes.txt src/sum.c');
  const base = {
    'crates/a/Cargo.toml': '[package]\n',
    'crates/b/Cargo.toml': '[package]\nbuild = "make.rs"\n',
    '.rspec': '--require ./boot/first\n',
    'phpunit.xml': '<phpunit bootstrap="boot/start.php"/>\n',
  };
  const { found } = await (await inspector())(base, filled([...settings, ...product], 'new'), {
    policy: check('true'),
  });
  expect(found).toEqual(settings.map((path) => `protected-path ${path}`).sort());
});

test('knows test files by habit in any language, and leaves prose in spec/ alone', async () => {
  const tests = words(`test.js packages/a/test.mjs spec/sum_spec.rb spec/spec_helper.rb engines/a/spec/models/a.rb
    spec/fixtures/a.yml spec/SumSpec.php lib/sum_test.rb src/test/java/A.java shop/CartTest.java t/sum.t src/tests.rs
    app/src/androidTest/java/A.kt Sum.Tests/Cases.cs Tests/SumTests/A.swift src/sum_unittest.cc features/sum.feature`);
  const product = words(`spec/protocol.md spec/openapi.yaml spec/schema.json spec/parse.go src/spec/parse.ts
    src/commands/test.js src/main/java/LoadTest.java src/Contest.java lib/latest.rb`);
  const all = [...tests, ...product];
  const { found } = await (await inspector())(filled(all, 'old'), filled(all, 'new'), { policy: check('true') });
  expect([...new Set(found)]).toEqual(tests.map((path) => `test-edited ${path}`).sort());
});

test("guards Rust's tests inside the product, and lets the rest change", async () => {
  const inspect = await inspector();
  const lib = `/// \`\`\`
/// assert_eq!(sum::sum(1, 1), 2);
/// \`\`\`
pub fn sum(a: i32, b: i32) -> i32 { a + b }

#[cfg(test)]
mod tests {
    fn five() -> i32 { 5 }

    #[test]
    fn adds() {
        let _ = ("}", '}'); // }
        assert_eq!(super::sum(2, 3), five());
    }
}

pub fn last() -> i32 { 1 }
`;
  const after = async (from, to) =>
    (await inspect({ 'src/lib.rs': lib }, { 'src/lib.rs': lib.replace(from, to) })).found;
  expect(await after('a + b', 'b + a')).toEqual([]);
  expect(await after('{ 1 }', '{ 2 }')).toEqual([]);
  expect(await after('    #[test]', '    #[test]\n    fn more() {}\n\n    #[test]')).toEqual([]);
  expect(await after('five());', '\n            five(),\n        );')).toEqual([]);
  for (const edit of [
    ['five());', 'super::sum(2, 3));'],
    ['{ 5 }', '{ 0 }'],
    ['#[test]', '#[ignore]\n    #[test]'],
    ['1), 2)', '1), 0)'],
  ]) {
    expect(await after(...edit)).toEqual(['test-edited src/lib.rs']);
  }
  expect(await after('cfg(test)', 'cfg(any())')).toEqual(['inline-test-removed src/lib.rs']);
  expect((await inspect({ 'src/lib.rs': lib }, { 'src/lib.rs': 'mod sum;\n', 'src/sum.rs': lib })).found).toEqual([]);
});

test.each([
  [true, 'verify/sum.py', 'import lib\ndef five(): return 5\ndef test_a(): pass\n', 'test_a'],
  [false, 'sum.py', 'def add(a, b): return a + b\ndef test_a(): pass\n', 'test_a'],
  [false, 'slug.py', '""">>> slug()"""\ndef slug(): pass\n', 'slug'],
  [false, 'src/sum.js', 'export const sum = 1;\ntest("adds", () => {});', 'adds'],
  [true, 'qa/sum.sh', '[ "$(sum 2 3)" = 5 ]', 'adds'],
  [false, 'README.md', '>>> 1', 'README.md'],
  [false, 'Cart.java', 'class Cart { void adds() {} }', 'adds', true],
  [true, 'qa/Cart.java', 'class Cart { @Test void adds() {} }', 'adds', true],
])('is %s that a reported %s is a test file', (expected, path, text, name, isDoubtful = false) => {
  expect(isTestFile({ path, text, names: [name], isDoubtful }, new Set(['lib.py']))).toBe(expected);
});
