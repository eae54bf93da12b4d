import type { ProjectFiles, SetupPlan } from '../shared/setup-plan.ts';

const LISTS = ['**/CMakeLists.txt', '**/*.cmake'];
const SWITCH = /^(?!.*(^|_)(NO|DISABLE|SKIP|WITHOUT|FUZZ\w*|PERF\w*|SLOW|LONG|CUDA|MPI)_)(\w+_)?(UNIT)?TEST(S|ING)?$/i;

export function planCmake(checkout: ProjectFiles): SetupPlan | undefined {
  if (
    !checkout.has('CMakeLists.txt') ||
    !checkout.mentions(/\b(enable_testing\s*\(|include\s*\(\s*CTest\b)/i, ...LISTS)
  )
    return undefined;
  const folder = checkout.find('build', 'build/**').length > 0 ? '_build' : 'build';
  return {
    found: 'CMake',
    build: [
      ['cmake', '-B', folder, ...switchesForTests(checkout).map((name) => `-D${name}=ON`)].join(' '),
      `cmake --build ${folder} --parallel "$(nproc)"`,
    ],
    checks: [{ name: 'test', run: `ctest --test-dir ${folder} --output-on-failure`, runner: 'ctest' }],
  };
}

/** Many projects build their tests only when asked to: by an option that is off, or a variable that they never set. */
function switchesForTests(checkout: ProjectFiles): string[] {
  const textOf = (...globs: string[]) =>
    checkout
      .find(...globs)
      .map((path) => checkout.read(path).replace(/^\s*#.*/gm, ''))
      .join('\n');
  const [own, all] = [textOf('{,test/,tests/}CMakeLists.txt'), textOf(...LISTS)];
  const namesIn = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, name = '']) => name);
  const off = namesIn(own, /^\s*option\s*\(\s*(\w+)\s+"[^"]*"\s*(?:(?:OFF|NO|FALSE|0)\s*)?\)/gim);
  const declared = [
    ...namesIn(all, /\b(?:\w*option|set)\s*\(\s*(\w+)/gi),
    ...(/\binclude\s*\(\s*CTest\b/i.test(all) ? ['BUILD_TESTING'] : []),
  ];
  const asked = namesIn(own, /^\s*if\s*\(([^)]*)\)/gim).flatMap(
    (words) => words.match(/(?<!NOT +|TARGET +)\b\w+/g) ?? [],
  );
  return [...new Set([...off, ...asked.filter((name) => !declared.includes(name))])].filter((name) =>
    SWITCH.test(name),
  );
}
