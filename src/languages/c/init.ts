import type { ProjectFiles, SetupPlan } from '../shared/setup-plan.ts';

const LISTS = ['**/CMakeLists.txt', '**/*.cmake'];

export function planCmake(checkout: ProjectFiles): SetupPlan | undefined {
  if (
    !checkout.has('CMakeLists.txt') ||
    !checkout.mentions(/\b(enable_testing\s*\(|include\s*\(\s*CTest\b)/i, ...LISTS)
  )
    return undefined;
  const folder = checkout.find('build', 'build/**').length > 0 ? '_build' : 'build';
  // Many projects build their tests only when asked to.
  const options = [
    ...checkout
      .read('CMakeLists.txt')
      .matchAll(/^\s*option\s*\(\s*((?:\w+_)?TEST(?:S|ING)?)\s+"[^"]*"\s*(?:OFF\s*)?\)/gim),
  ];
  return {
    found: 'CMake',
    build: [
      ['cmake', '-B', folder, ...options.map(([, name]) => `-D${name}=ON`)].join(' '),
      `cmake --build ${folder} --parallel "$(nproc)"`,
    ],
    checks: [{ name: 'test', run: `ctest --test-dir ${folder} --output-on-failure`, runner: 'ctest' }],
  };
}
