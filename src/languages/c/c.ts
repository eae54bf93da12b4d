import type { Language } from '../language.ts';

export const c: Language = {
  endings: ['c', 'cc', 'cpp', 'cxx', 'h', 'hpp'],
  manifests: ['{conanfile.txt,conanfile.py,conan.lock,vcpkg.json}'],
  settings: [
    '{CMakeLists.txt,*.cmake,*.cmake.in,CMakePresets.json,CMakeUserPresets.json}',
    '{meson.build,meson.options,meson_options.txt,configure.ac,Makefile.am}',
  ],
  habits: ['{*_test,*_tests,*_unittest,test_*}.{c,cc,cpp,cxx}', '/{test,tests}.{c,cc,cpp}'],
  breakable: /\.(c|cc|cpp)$/,
  toolchain: {
    versions: [
      [/^(cmake|ninja|meson|cc|gcc|clang|[cg]\+\+|clang\+\+)$/],
      [/^CC$/, 'cc'],
      [/^CXX$/, 'c++'],
      [/^ctest$/, 'cmake'],
    ],
  },
};
