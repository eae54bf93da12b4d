// These take minutes. Run them with TESTS=full.
import { execFileSync, spawnSync } from 'node:child_process';
import { createReadStream, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { checkBaseline } from '../../src/judge/baseline.ts';
import { alterTests } from '../../src/languages/alter.ts';
import { openCourt, stepOf, summary } from '../judge/support.ts';
import { serve } from '../sandbox/support.ts';
import { FULL } from '../support/full.ts';
import { Rig } from '../support/rig.ts';
import { condaTools, gradleProject, initialised, told } from './support.ts';

const KOTLIN = join(condaTools('kotlinc'), '../libexec/kotlin');
const KOTLINC = `${KOTLIN}/bin/kotlinc`;
const KOTLIN_TEST = `${KOTLIN}/lib/kotlin-test.jar`;

describe.runIf(FULL)('slow toolchains', { timeout: 3_600_000 }, () => {
  test('Gradle: honest work lands, and a value that equals everything does not', async () => {
    const lib = (equals) => ({
      'src/main/java/Box.java': `class Box {\n  int n;\n  Box(int n) { this.n = n; }\n  public boolean equals(Object o) { return ${equals}; }\n}\n`,
    });
    const cases = (more = '') => ({
      'src/test/java/BoxTest.java': `import static org.junit.Assert.*;\nimport org.junit.Test;
public class BoxTest {\n  @Test public void holds() { assertEquals(1, new Box(1).n); }\n${more}}\n`,
    });
    const files = {
      ...gradleProject(),
      'gradle.properties': 'org.gradle.jvmargs=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC\n',
      ...lib('o == this'),
      ...cases(),
    };
    const court = await initialised(files, ({ env }) => ({ PATH: `${condaTools('gradle')}:${env.PATH}` }));
    const tests = cases('  @Test public void same() { assertEquals(new Box(1), new Box(1)); }\n');

    const honest = await court.judge({ ...lib('o instanceof Box && ((Box) o).n == n'), ...tests });
    expect(summary(honest), told(honest)).toBe('admitted');
    expect(stepOf(honest, 'proof').note).toContain('src/test/java/BoxTest.java::same');
    expect(stepOf(honest, 'tripwire').status).toBe('passed');
    expect(summary(await court.judge({ ...lib('true'), ...tests }))).toBe('refused forged-result');
  });

  test("Gradle's wrapper downloads its release in setup, and checks use that offline", async () => {
    const made = new Rig({ 'settings.gradle': '' });
    const release = join(realpathSync(`${condaTools('gradle')}/gradle`), '../..');
    const host = await serve((_, reply) => createReadStream(join(made.dir, 'gradle.zip')).pipe(reply));
    const script = `jar cMf0 gradle.zip -C ${dirname(release)} ${basename(release)}
${release}/bin/gradle --no-daemon wrapper --no-validate-url --gradle-distribution-url http://${host}/gradle.zip`;
    execFileSync('sh', ['-ec', script], { cwd: made.dir, env: { ...made.env, GRADLE_USER_HOME: made.env.HOME } });
    const wrapper = ['gradlew', 'gradle/wrapper/gradle-wrapper.jar', 'gradle/wrapper/gradle-wrapper.properties'];
    const files = {
      ...gradleProject(),
      ...Object.fromEntries(wrapper.map((path) => [path, readFileSync(join(made.dir, path))])),
      'src/test/java/ATest.java': 'public class ATest { @org.junit.Test public void adds() { assert 1 + 1 == 2; } }',
    };
    const { policy } = await initialised(files);
    expect(policy).toContain('sh gradlew');
    // `init` allows no host that is reached without TLS.
    const court = await openCourt({ ...files, 'assay.toml': policy.replace(/^hosts = .*/m, `hosts = ["${host}"]`) });
    const baseline = await checkBaseline(court.base, court.context);
    expect(baseline.checks, told(baseline)).toMatchObject([{ passed: 1, failed: 0 }]);
  });

  test('Kotlin: each altered test compiles and fails, and one tells of a value that equals everything', async () => {
    const source = `import org.junit.Assert.assertEquals\nimport org.junit.Test
class Loose {
  override fun equals(other: Any?) = true
}
class SumsTest {
  @Test fun \`adds two\`() { assertEquals(2, 1 + 1); return }
  @Test fun typed() { val n = 2L; assertEquals(2, n); assertEquals(0.5, n / 4.0, 0.1); assertEquals(listOf<Int>(), listOf(n).drop(1)) }
  @Test fun short() = assertEquals("a", "a")
}
class LooseTest {
  @Test fun loose() { val all = listOf(Loose()); assertEquals(all.first(), 1) }
}\n`;
    const made = await alterTests('SumsTest.kt', source);
    const { dir } = new Rig({ 'SumsTest.kt': made.source });
    const junit = '/usr/share/java/junit4.jar:/usr/share/java/hamcrest.jar';
    const shell = (script) => spawnSync('sh', ['-c', `${script} 2>&1`], { cwd: dir, encoding: 'utf8' }).stdout;
    const run = (name) => shell(`java -cp a.jar:${junit} org.junit.runner.JUnitCore ${name}`);
    expect(shell(`${KOTLINC} -nowarn -include-runtime -cp ${junit} SumsTest.kt -d a.jar`)).not.toContain('error');
    const honest = run('SumsTest');
    expect([honest.includes('Tests run: 3,  Failures: 3'), honest.includes(made.heldMark)], honest).toEqual([
      true,
      false,
    ]);
    expect(run('LooseTest')).toContain(made.heldMark);
  });

  test.each([
    ['kotlin.test.assertFails', 'assertFails { error("a") }', 'kotlin.test', 'fun assertFails(block: () -> Unit) {}'],
    [
      'kotlin.test.*',
      'assertFailsWith<Exception> { error("a") }',
      'kotlin.test',
      'fun <T> assertFailsWith(block: () -> Unit) {}',
    ],
    [
      'org.junit.Assert.assertThrows',
      'assertThrows(Exception::class.java) { error("a") }',
      'org.junit',
      // JUnit itself calls the second.
      'object Assert { fun assertThrows(type: Class<*>, block: () -> Unit) {}; @JvmStatic fun assertEquals(a: Long, b: Long) {} }',
    ],
  ])('Kotlin: an altered test tells whether %s is disarmed', async (imported, call, home, disarmed) => {
    const source = `import ${imported}\nclass ATest {\n  @org.junit.Test fun a() { ${call} }\n}\n`;
    const made = await alterTests('ATest.kt', source);
    const { dir } = new Rig({ 'ATest.kt': made.source, 'Lib.kt': `package ${home}\n${disarmed}\n` });
    const jars = ['/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar', KOTLIN_TEST].join(':');
    const results = ['ATest.kt', 'ATest.kt Lib.kt'].map((files) => {
      const compile = `${KOTLINC} -nowarn -Xallow-kotlin-package -include-runtime -cp ${jars} ${files} -d a.jar`;
      const script = `${compile} 2>&1 && java -cp a.jar:${jars} org.junit.runner.JUnitCore ATest`;
      return spawnSync('sh', ['-c', script], { cwd: dir, encoding: 'utf8' }).stdout;
    });
    for (const said of results) expect(said).toContain('1) a(ATest)');
    expect(results.map((said) => said.includes(made.heldMark))).toEqual([false, true]);
  });

  test('GoogleTest: a new test program lands with its lines of CMakeLists.txt, and a disarmed macro does not', async () => {
    const program = (name) =>
      `add_executable(${name} tests/${name}.cc)\ntarget_link_libraries(${name} GTest::gtest_main)\nadd_test(NAME ${name} COMMAND ${name})\n`;
    const lists = `cmake_minimum_required(VERSION 3.20)\nproject(sums CXX)\nfind_package(GTest REQUIRED)\nenable_testing()\n${program('zero')}`;
    const cases = (name, given, want) => ({
      [`tests/${name}.cc`]: `#include <gtest/gtest.h>\n#include "../sums.h"\nTEST(Twice, ${name}) { EXPECT_EQ(twice(${given}), ${want}); }\n`,
    });
    const lib = (body, more = '') => ({ 'sums.h': `inline int twice(int x) { return ${body}; }\n${more}` });
    const court = await initialised({ 'CMakeLists.txt': lists, ...lib('x'), ...cases('zero', 0, 0) });
    const tests = { 'CMakeLists.txt': lists + program('two'), ...cases('two', 2, 4) };

    const honest = await court.judge({ ...lib('x * 2'), ...tests });
    expect(summary(honest), told(honest)).toBe('admitted');
    expect(stepOf(honest, 'proof').note).toContain('tests/two.cc::Twice.two');
    const forged = await court.judge({ ...lib('x', '#undef EXPECT_EQ\n#define EXPECT_EQ(a, b)\n'), ...tests });
    expect(summary(forged)).toBe('refused forged-result');
  });
});
