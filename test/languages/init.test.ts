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
