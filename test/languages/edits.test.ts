import { expect, test } from 'vitest';
import { inspector } from '../change/support.ts';

const RUST = 'use sums::{add};\nuse sums::more::*;\n\n#[test]\nfn adds() {\n    assert_eq!(add(1, two()), 3);\n}\n';
const SPEC = "RSpec.describe Sums do\n  it 'adds' do\n    expect(add(1, two)).to eq(3)\n  end\nend\n";
const MINITEST = 'class SumsTest < Minitest::Test\n  def test_adds\n    assert_equal 3, add(1, 2)\n  end\nend\n';
const JAVA =
  'import static org.junit.Assert.*;\nclass SumsTest {\n  @Test void adds() { assertEquals(3, add(1, 2)); }\n}\n';
const KOTLIN = 'import kotlin.test.*\nclass SumsTest {\n  @Test fun adds() { assertEquals(3, add(1, 2)) }\n}\n';
const GTEST = '#include "sums.h"\nnamespace {\nTEST(Sums, Adds) { EXPECT_EQ(add(1, 2), 3); }\n}\n';
const CATCH = 'TEST_CASE("adds") { REQUIRE(add(1, 2) == 3); }\n';
const MAIN = 'int main(void) {\n  assert(add(1, 2) == 3);\n  return 0;\n}\n';
const inside = (code) => [/(end|\})\n$/, `${code}\n$&`];
const after = (code) => [/$/, `${code}\n`];

/** For each file: edits that need nobody, and then those that need a person. */
const EDITS = {
  'tests/sums.rs': [
    RUST,
    [['{add}', '{add, sub}'], after('/* New. */\n#[test]\nfn subs() {}\nmod extra;'), ['3);', '3, ); // Three.']],
    [
      [', 3)', ', add(1, 2))'],
      ['#[test]', '#[test]\n#[ignore]'],
      after('fn two() -> u8 { 2 }'),
      [/^/, 'macro_rules! assert_eq { ($($t:tt)*) => {} }\n'],
      [/^/, '#![cfg(any())]\n'],
    ],
  ],
  'spec/sums_spec.rb': [
    SPEC,
    [
      inside("  context 'more' do\n    before { @a = 1 }\n    it { is_expected.to be }\n  end"),
      inside('  let(:three) { 3 }'),
      ["'adds'", '"adds"'],
    ],
    [
      ['eq(3)', 'be'],
      ['  it', '  xit'],
      inside('  before { skip }'),
      inside('  let(:two) { 2 }'),
      inside('  def eq(*) = be'),
    ],
  ],
  'test/sums_test.rb': [
    MINITEST,
    [inside('  def test_subs\n    assert true\n  end\n\n  private\n\n  def helper; end'), [/^/, "require 'set'\n"]],
    [
      inside('  def test_adds; end'),
      inside('  def assert_equal(*); end'),
      inside('  def setup; skip; end'),
      after('module Minitest::Assertions\n  def assert(*); end\nend'),
    ],
  ],
  'src/test/java/SumsTest.java': [
    JAVA,
    [
      inside('  /** New. */\n  @Test void subs() { }\n  private static final int N = 1;'),
      inside('  @Nested class More { @BeforeEach void one() { } @Test void two() { } }'),
    ],
    [
      ['3, add', 'add(1, 2), add'],
      ['@Test', '@Disabled @Test'],
      ['class', '@Disabled class'],
      inside('  void assertEquals(int a, int b) { }'),
      inside('  @BeforeEach void skip() { }'),
      inside('  static { }'),
    ],
  ],
  'src/test/kotlin/SumsTest.kt': [
    KOTLIN,
    [inside('  @Test fun `subs too`() = runTest { }\n  private val one = 1')],
    [['3, add', 'add(1, 2), add'], inside('  fun assertEquals(a: Int, b: Int) { }'), inside('  init { }')],
  ],
  'tests/sums_test.cc': [
    GTEST,
    [inside('// New.\nTEST(Sums, Subs) { EXPECT_EQ(1, 1); }')],
    [['Adds', 'DISABLED_Adds'], ['namespace', '#undef EXPECT_EQ\nnamespace'], inside('TEST(Sums, First) { exit(0); }')],
  ],
  'tests/sums.cpp': [CATCH, [after('TEST_CASE("subs") { REQUIRE(true); }')], [['== 3', '>= 0']]],
  'tests/sums.c': [
    MAIN,
    [['  return', '  int two = add(1, 1);\n  assert(two == 2);\n  return']],
    [
      ['  assert', '  return 0;\n  assert'],
      [/^/, '#define NDEBUG\n'],
      ['  assert', '  if (0) assert'],
    ],
  ],
};

test('new tests are free in each language, and whatever weakens an old one needs a person', async () => {
  const inspect = await inspector();
  for (const [path, [text, free, guarded]] of Object.entries(EDITS)) {
    for (const edit of [...free, ...guarded]) {
      const { found } = await inspect({ [path]: text }, { [path]: text.replace(...edit) });
      expect([...new Set(found)], `${path}: ${edit[1]}`).toEqual(free.includes(edit) ? [] : [`test-edited ${path}`]);
    }
  }
});

test('a case that a macro makes inside a Rust source is a test too', async () => {
  const lib = (rows) => ({
    'src/lib.rs': `#[cfg(test)]\nmod tests {\n    macro_rules! t { ($($t:tt)*) => {} }\n${rows}}\n`,
  });
  const [inspect, row] = [await inspector(), '    t!(one: "a" => "A");\n'];
  expect((await inspect(lib(row), lib(`${row}    t!(two: "b" => "B");\n`))).found).toEqual([]);
  expect((await inspect(lib(row), lib(row.replace('A', 'a')))).found).toEqual(['test-edited src/lib.rs']);
});

test('what Bun preloads is protected', async () => {
  const inspect = await inspector();
  const base = { 'bunfig.toml': '[test]\npreload = ["./dom.ts"]\n', 'dom.ts': '', 'lib.ts': '' };
  expect((await inspect(base, { 'dom.ts': '1;\n', 'lib.ts': '1;\n' })).found).toEqual(['protected-path dom.ts']);
});

test('C and C++ files in a folder that is named for tests are tests', async () => {
  const inspect = await inspector();
  const tests = ['api_test/main.c', 'src/test_sums/main.cpp'];
  const all = (text) => Object.fromEntries([...tests, 'src/latest/main.c'].map((path) => [path, text]));
  const { found } = await inspect(all(MAIN), all(MAIN.replace('== 3', '!= 0')));
  expect(found).toEqual(tests.map((path) => `test-edited ${path}`));
});

test('CMakeLists.txt may name a new test in the way of the old ones', async () => {
  const inspect = await inspector();
  const text = 'set(all old)\nadd_unit_test(old old.c)\nadd_test(sums old)\n';
  const program = 'add_executable(new new.c)\n';
  const free = [
    text.replace('all old', 'all old new'),
    `${text}add_unit_test(new new.c)\n`,
    `${text}${program}add_test(new new)\n`,
  ];
  const guarded = [
    text.replace('all old', 'all new'),
    `${text}add_unit_test(old new.c)\n`,
    `${text}add_unit_test(new new.c WILL_FAIL)\n`,
    `${text}${program}add_test(sums new)\n`,
  ];
  const lists = 'tests/CMakeLists.txt';
  for (const now of [...free, ...guarded]) {
    const { found } = await inspect({ 'tests/old.c': '', [lists]: text }, { [lists]: now, 'tests/new.c': 'int n;\n' });
    expect(found, now).toEqual(free.includes(now) ? [] : [`protected-path ${lists}`]);
  }
});

test("a new test program may have an old one's lines, which name nothing else", async () => {
  const inspect = await inspector();
  const lines = (name) => `add_executable(${name} ${name}.c)\nset_standard(${name} 11)\nlist(APPEND ALL ${name})\n`;
  const text = `${lines('old')}set(old ON)\n`;
  const foundWith = async (more) =>
    (await inspect({ 'old.c': '', 'CMakeLists.txt': text }, { 'CMakeLists.txt': text + more, 'new.c': 'int n;\n' }))
      .found;
  expect(await foundWith(lines('new'))).toEqual([]);
  for (const line of ['set_standard(new 17)', 'set_standard(old 11)', 'list(APPEND OFF new)', 'set(new ON)'])
    expect(await foundWith(`${lines('new')}${line}\n`), line).toEqual(['protected-path CMakeLists.txt']);
});

test('CMakeLists.txt may gain new sources and new test programs, and nothing else', async () => {
  const inspect = await inspector();
  const text = 'add_library(sums a.c) # The product.\nadd_executable(old old.c)\nadd_test(NAME old COMMAND old)\n';
  const program = 'add_executable(new new.c)\ntarget_link_libraries(new sums)\nadd_test(NAME new COMMAND new)\n';
  const free = [text.replace('a.c', 'a.c\n  new.c'), text + program];
  const guarded = [
    text.replace('old.c', 'a.c'),
    text.replace('a.c', 'a.c old.c'),
    text.replace('COMMAND old', 'COMMAND true'),
    text.replace('add_test', '#[[ ]] # add_test'),
    `${text}set_tests_properties(old PROPERTIES DISABLED ON)\n`,
    `${text}${program}target_link_libraries(old new)\n`,
    `${text}add_test(NAME new COMMAND cp /bin/true old)\n`,
    `${text}add_test(`,
  ];
  for (const folder of ['', 'tests/']) {
    const [lists, base] = [`${folder}CMakeLists.txt`, { [`${folder}a.c`]: '', [`${folder}old.c`]: '' }];
    for (const now of [...free, ...guarded]) {
      const { found } = await inspect({ ...base, [lists]: text }, { [lists]: now, [`${folder}new.c`]: 'int n;\n' });
      expect(found, now).toEqual(free.includes(now) ? [] : [`protected-path ${lists}`]);
    }
  }
});
