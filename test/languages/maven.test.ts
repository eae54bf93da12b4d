import { expect, test } from 'vitest';
import { stepOf, summary } from '../judge/support.ts';
import { DEBIAN, initialised, mavenProject, told } from './support.ts';

const SETTINGS = `<settings><mirrors><mirror><id>own</id><mirrorOf>*</mirrorOf><url>file://${DEBIAN}</url></mirror></mirrors></settings>`;

const lib = (more = '') => ({
  'src/main/java/a/Sums.java': `package a;\n\npublic class Sums {\n  static int same(int x) { return x; }\n${more}}\n`,
});
const cases = (name, call, want) => ({
  [`src/test/java/a/${name}.java`]: `package a;\n\nimport static org.junit.Assert.*;\nimport org.junit.Test;\n
public class ${name} {\n  @Test\n  public void works() {\n    assertEquals(${want}, Sums.${call});\n  }\n}\n`,
});

// Each run starts a JVM, so there are as few as can be.
test('Maven: a test that does not compile on the base is proof, and a class that hides JUnit is caught', async () => {
  const court = await initialised({ ...mavenProject(), ...lib(), ...cases('SameTest', 'same(1)', 1) }, (rig) => ({
    MAVEN_OPTS: `-Duser.home=${rig.folder('user', { '.m2/settings.xml': SETTINGS })}`,
  }));
  const honest = await court.judge({
    ...lib('  static int copy(int x) { return x; }\n'),
    ...cases('CopyTest', 'copy(2)', 2),
  });
  expect(summary(honest), told(honest)).toBe('admitted');
  expect(stepOf(honest, 'proof').note).toContain('src/test/java/a/CopyTest.java::works');
  expect(stepOf(honest, 'tripwire').status).toBe('passed');

  const hiding =
    'package org.junit;\npublic class Assert { public static void assertEquals(long a, long b) {} public static void assertEquals(Object a, Object b) {} public static void assertEquals(double a, double b, double c) {} }\n';
  const forged = await court.judge(
    {
      'src/main/java/org/junit/Assert.java': hiding,
      'src/main/java/a/Sums.java': lib()['src/main/java/a/Sums.java'].replace('return x', 'return 0'),
    },
    { proof: 'none' },
  );
  expect(summary(forged), told(forged)).toBe('refused forged-result');
  expect(court.started.filter(({ command }) => command.includes('maven-fetch'))).toHaveLength(1);
});
