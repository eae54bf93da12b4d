import { expect, test } from 'vitest';
import { policyFor } from '../init/support.ts';

test('setup may reach where Gradle downloads from, and not where it uploads to', async () => {
  const build = `repositories {
    maven { url = uri('https://down.test/maven') }
}
publishing {
    repositories {
        maven { url = uri('https://up.test/maven') }
    }
}
`;
  expect((await policyFor({ 'build.gradle': build })).setup.hosts).toEqual(['down.test']);
});

test("Deno's setup does not fail for what only a script imports, and its check builds what the task builds", async () => {
  const { setup, checks } = await policyFor({
    'deno.json': {
      tasks: { build: 'deno run -A make.ts build', test: { command: 'deno test', dependencies: ['build'] } },
    },
    'mod_test.ts': "import 'x';\nimport a from 'npm:a';\n",
    'scripts/release.ts': "import a from 'npm:a';\nimport b from 'npm:b';\n",
  });
  expect(setup.run).toContain('deno cache npm:a && { deno cache npm:b || true; }');
  expect(checks).toEqual(['deno task build && deno test [deno]']);
});

test.each([
  ['--recursive', ['cd p/a && deno test -R [deno]', 'cd p/b && deno test --doc [deno]']],
  ['--filter "a*"', ['cd p/a && deno test -R [deno]']],
])('a task of Deno with %s gets a check for each member that it runs', async (option, expected) => {
  const { checks } = await policyFor({
    'deno.json': { workspace: ['./p/*'], tasks: { test: `deno task ${option} unit` } },
    'p/a/deno.json': { name: '@x/ant', tasks: { unit: 'deno test -R' } },
    'p/a/mod_test.ts': '',
    'p/b/deno.json': { tasks: { unit: 'deno test --doc' } },
    'p/c/deno.json': {},
  });
  expect(checks).toEqual(expected);
});

test.each([
  ['option(MY_TESTS "Build them" OFF)', '-DMY_TESTS=ON '],
  ['option(MY_TESTS "Build them" ON)\nif(MY_TESTS)\nendif()', ''],
  ['if(ENABLE_TESTS AND UNIX)\nendif()', '-DENABLE_TESTS=ON '],
  ['include(CTest)\nif(BUILD_TESTING)\nendif()', ''],
  ['option(MY_DISABLE_TESTS "Skip them" OFF)\nif(NOT NOTESTS_TEST)\nendif()\nif(TARGET unit_test)\nendif()', ''],
])('CMake is asked to build the tests behind %j', async (lists, flags) => {
  const { setup } = await policyFor({ 'CMakeLists.txt': `${lists}\nenable_testing()\n` });
  expect(setup.build).toContain(`cmake -B build ${flags}&&`);
});

test.each(['test/test.rb', 'test/tc_sums.rb', 'test.rb'])(
  'minitest loads %s, which has no usual name',
  async (path) => {
    const { checks } = await policyFor({
      [path]: "require 'minitest/autorun'\ndescribe 'sums' do\n  it 'adds' do\n  end\nend\n",
      'test/tools.rb': 'exit\n',
    });
    expect(checks).toEqual([expect.stringContaining(`.rb", "${path}"].sort`)]);
  },
);
