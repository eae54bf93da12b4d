import { expect, test } from 'vitest';
import { listing, listsBetween } from '../../src/judge/exam/lists.ts';
import { readFileAt } from '../../src/kernel/git/trees.ts';
import { examined, outline, setsExam, writes } from '../exam/support.ts';
import { openCourt } from '../judge/support.ts';
import { FULL } from '../support/full.ts';

const program = (name, file = name) =>
  `  add_executable(${name} tests/${file}.c)\n  target_link_libraries(${name} sums)\n  add_test(NAME ${name} COMMAND ${name})\n`;
const lists = (sources, ...programs) => `cmake_minimum_required(VERSION 3.16)
project(sums C)
add_library(sums sums.c${sources})
if(ON)
  enable_testing()
${program('zero')}${programs.join('')}endif()
`;
const testOf = (name, given, want) => ({
  [`tests/${name}.c`]: `#include <assert.h>\nint twice(int);\nint main(void) {\n  assert(twice(${given}) == ${want});\n  return 0;\n}\n`,
});
const lib = (body) => ({ 'sums.c': `int twice(int x) { return ${body}; }\n` });

test("an exam's entries go into another form of CMakeLists.txt, without the solution's, and come out again", async () => {
  const court = await openCourt({ 'assay.toml': '', 'CMakeLists.txt': '' });
  const { context } = court;
  const treeOf = (text) => court.treeWith({ 'CMakeLists.txt': text });
  const textOf = async (tree) => String(await readFileAt(context.repository, tree, 'CMakeLists.txt'));
  const files = ['tests/two.c', 'tests/five.c', 'tests/more.c'];
  const withMore = (text) => text.replace('zero.c', 'zero.c tests/more.c');
  const solved = withMore(lists(' secret.c', program('two'), program('five')));
  const kept = await listsBetween(context, [treeOf(lists('')), treeOf(solved)], ['CMakeLists.txt'], files);

  const worked = treeOf(lists(' own.c', program('two', 'mine')));
  const sat = await listing(context, worked, kept, files, ['tests/mine.c']);
  expect(await textOf(sat)).toBe(solved.replace('secret', 'own'));
  expect(await textOf(await listing(context, sat, kept, ['tests/two.c'], files))).toBe(lists(' own.c', program('two')));
  expect(await textOf(await listing(context, sat, kept, [], files))).toBe(lists(' own.c'));
});

// It configures CMake some twenty times.
test.runIf(FULL)(
  'CMake: an exam refuses half-done work, is shown to the worker, and lands',
  async () => {
    const examiner = setsExam({
      solution: { ...lib('x + x'), 'CMakeLists.txt': lists('', program('two'), program('five')) },
      visible: testOf('two', 2, 4),
      hidden: testOf('five', 5, 10),
    });
    const fleet = await examined({
      examiner,
      worker: `if grep -q tests/five.c CMakeLists.txt; then ${writes(lib('x * 2'))}; else ${writes(lib('x * x'))}; fi`,
      check:
        'run = "ctest --test-dir build"\nrunner = "ctest"\n[setup]\nbuild = "cmake -B build && cmake --build build"',
      files: { 'CMakeLists.txt': lists(''), ...lib('x'), ...testOf('zero', 0, 0) },
    });
    const task = await fleet.json('do', 'Make twice double its argument.');
    expect(outline(task)).toEqual(['refused exam-failed', 'admitted']);
    expect(task).toMatchObject({ state: 'landed', exam: { tests: 2 } });
    expect(fleet.read('CMakeLists.txt')).toBe(lists('', program('two'), program('five')));
  },
  900_000,
);
