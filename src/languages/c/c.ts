import type { Language } from '../language.ts';

export const c = {
  endings: ['c', 'cc', 'cpp', 'cxx', 'h', 'hpp'],
  fields: [{ file: /\/CMakeLists\.txt$/, load: async () => (await import('./manifests.ts')).readCmakeLists }],
  listsTests: /(^|\/)CMakeLists\.txt$/,
  testEntries: async () => (await import('./manifests.ts')).findEntries,
  manifests: ['{CMakeLists.txt,conanfile.txt,conanfile.py,conan.lock,vcpkg.json}'],
  settings: [
    '{*.cmake,*.cmake.in,CMakePresets.json,CMakeUserPresets.json}',
    '{meson.build,meson.options,meson_options.txt,configure.ac,Makefile.am}',
  ],
  habits: [
    '{*_test,*_tests,*_unittest,test_*}.{c,cc,cpp,cxx}',
    '/{test,tests}.{c,cc,cpp}',
    '{test_*,*_test,*_tests,unittest,unittests}/**/*.{c,cc,cpp,cxx,h,hpp}',
  ],
  marker: 'CMakeLists.txt',
  detect: async (files) => (await import('./init.ts')).planCmake(files),
  namedByBuild: /\.(c|cc|cpp|cxx)$/,
  breakable: /\.(c|cc|cpp|cxx|h|hpp)$/,
  toolchain: {
    image: { packages: ['cmake', 'ninja-build'] },
    versions: [
      [/^(cmake|ninja|meson|cc|gcc|clang|[cg]\+\+|clang\+\+)$/],
      [/^CC$/, 'cc'],
      [/^CXX$/, 'c++'],
      [/^ctest$/, 'cmake'],
    ],
    builds: [
      {
        runner: 'ctest',
        outputs: ['**/{build,_build,build-*,cmake-build-*,out}'],
        buildsOnly: [/\bctest\b/g, 'true'],
        // CMake remembers the old value of an option, and the copy of a file that is gone. A new header may hide an old one.
        misses: ({ path, kind }) =>
          /(^|\/)CMake[^/]*$|\.cmake$/.test(path) || (kind !== 'changed' && !/\.(c|cc|cpp|cxx|md)$/.test(path)),
      },
    ],
  },
  runners: {
    ctest: {
      files: /./,
      tool: 'ctest',
      shim: true,
      isForChecksOnly: true,
      read: async (...report) => (await import('./report.ts')).readCtest(...report),
      sources: /(^|\/)CMakeLists\.txt$|([Tt]est|[Ss]pec|[Cc]heck).*\.(c|cc|cpp|cxx)$/,
    },
  },
  syntax: {
    title: 'C, C++',
    grammars: Object.fromEntries(['.c', '.cc', '.cpp', '.cxx', '.h', '.hpp'].map((ending) => [ending, 'cpp'])),
    outline: async () => (await import('./outline.ts')).outlineC,
    assertions: async () => (await import('./alter.ts')).readC,
    mutation: async () => (await import('./mutants.ts')).rules,
    skips: /\b(GTEST_SKIP|TEST_IGNORE\w*|DISABLED_\w+)\b/,
  },
} satisfies Language;
