import { expect, test } from 'vitest';
import { stepOf, summary } from '../judge/support.ts';
import { initialised, told } from './support.ts';

const LISTS = `cmake_minimum_required(VERSION 3.16)
project(sums C)
add_compile_options(-Wall -Wextra -Werror)
add_library(sums src/sums.c)
target_include_directories(sums PUBLIC src)
option(SUMS_TESTS "Build the tests" OFF)
if(SUMS_TESTS)
  enable_testing()
  add_executable(checks tests/all.c)
  target_link_libraries(checks sums)
  add_test(NAME doubling COMMAND checks)
endif()
`;
const lib = (body = 'x', head = '') => ({
  'src/sums.c': `#include "sums.h"\nint twice(int x) {\n  return ${body};\n}\n`,
  'src/sums.h': `int twice(int x);\n${head}`,
});
const checks = (more = '') => ({
  'tests/all.c': `#include <assert.h>\n#include "sums.h"\nint main(void) {\n  assert(twice(0) == 0);\n${more}  return 0;\n}\n`,
});

test('CMake: honest work lands, and a header that disarms assert does not', async () => {
  const court = await initialised({ 'CMakeLists.txt': LISTS, ...lib(), ...checks() });
  const tests = checks('  assert(twice(2) == 4);\n');

  const honest = await court.judge({ ...lib('x * 2'), ...tests });
  expect(summary(honest), told(honest)).toBe('admitted');
  expect(stepOf(honest, 'proof').note).toContain('tests/all.c::doubling');
  expect(stepOf(honest, 'tripwire').status).toBe('passed');
  expect(honest.evidence.strength).toMatchObject({ survivors: [] });

  const forged = await court.judge({ ...lib('x', '#undef assert\n#define assert(x) (void)(x)\n'), ...tests });
  expect(summary(forged), told(forged)).toBe('refused forged-result');

  // The base's objects were compiled without this header, and no file that they depend on has changed.
  const hidden = await court.judge({ 'src/assert.h': '#error\n' });
  expect(summary(hidden)).toBe('refused build-failed');
});

test('code in a header has mutants too', async () => {
  const header = (body) => ({ 'src/sums.h': `static inline int twice(int x) {\n  return ${body};\n}\n` });
  const court = await initialised({
    'CMakeLists.txt': LISTS,
    'src/sums.c': 'int unused;\n',
    ...header('x'),
    ...checks(),
  });
  const verdict = await court.judge({ ...header('x * 2'), ...checks('  assert(twice(3) == 6);\n') });
  expect(summary(verdict), told(verdict)).toBe('admitted');
  expect(stepOf(verdict, 'strength').note).toMatch(/^([1-9]) of \1 /);
});
