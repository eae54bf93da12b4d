import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { alterTests } from '../../src/languages/alter.ts';
import { Rig } from '../support/rig.ts';

const JARS = ['junit4', 'hamcrest', 'junit-jupiter-api', 'junit-platform-commons', 'opentest4j'];
const SOURCE = `import static org.junit.Assert.*;
import java.util.*;
import org.junit.Test;

public class SumsTest {
  static <T> T any(Object value) { return (T) value; }

  @Test public void typed() {
    List<Integer> sizes = Arrays.asList(1, 2);
    int[] counts = {2};
    assertEquals(2, sizes.size());
    assertEquals(2L, counts[0]);
    assertEquals(Integer.valueOf(1), sizes.get(0));
    assertEquals(1, (int) sizes.get(0));
    assertEquals("why", 0.5, Math.abs(-0.5), 0.01);
    assertEquals('a', "a".charAt(0));
    assertEquals("a", any("a"));
    assertEquals(Collections.emptyList(), new ArrayList<>());
    assertEquals(null, any(null));
    assertArrayEquals(counts, new int[] {2});
    assertNotNull(sizes);
    assertSame(sizes, sizes);
    assertNotSame(sizes, counts);
    assertNotEquals(sizes, counts);
    Iterator<Integer> once = sizes.iterator();
    assertEquals(Integer.valueOf(1), once.next());
  }

  public static class Loose {
    Object made() { return new Object() { public boolean equals(Object other) { return true; } }; }
    @Test public void loose() { assertEquals(this.made(), "a"); }
  }
}
`;

/** The message of each failure once the test file is altered, with `?` for the one that tells of a forgery. */
async function failuresOf(classes, files = {}, source = SOURCE) {
  const made = await alterTests('SumsTest.java', source);
  const { dir } = new Rig({ 'SumsTest.java': made.source, ...files });
  const path = `-cp .${JARS.map((name) => `:/usr/share/java/${name}.jar`).join('')}`;
  const script = `javac -J-XX:TieredStopAtLevel=1 ${path} -d . *.java && java ${path} org.junit.runner.JUnitCore ${classes}`;
  const { stdout, stderr } = spawnSync('sh', ['-c', script], { cwd: dir, encoding: 'utf8' });
  const messages = stdout.match(/(?<=^java.lang.AssertionError: ).*/gm) ?? [stdout + stderr];
  return messages.map((message) => message.replace(made.heldMark.slice(0, -1), 'failed'));
}

test('Java: what a comparison is given keeps its type and is worked out once, and tells if it equals everything', async () => {
  expect(await failuresOf("SumsTest 'SumsTest$Loose'")).toEqual(['failed', 'failed?']);
});

test('Java: a class that disarms the comparison of arrays is caught', async () => {
  const hiding =
    'package org.junit.internal; public class ExactComparisonCriteria { public void arrayEquals(String m, Object a, Object b) {} }';
  expect(await failuresOf('SumsTest', { 'ExactComparisonCriteria.java': hiding })).toEqual(['failed?']);
});

test.each([
  ['org.junit.Assert', 'org.junit.function.ThrowingRunnable'],
  ['org.junit.jupiter.api.Assertions', 'org.junit.jupiter.api.function.Executable'],
])('Java: a class that disarms assertThrows of %s is caught', async (home, block) => {
  const source = `import static ${home}.assertThrows;
import org.junit.Test;
public class SumsTest {
  @Test public void throwing() { assertThrows(NumberFormatException.class, () -> Integer.parseInt("x")); }
}`;
  const [, folder, name] = /(.*)\.(\w+)/.exec(home);
  const hiding = `package ${folder}; public class ${name} { public static <T extends Throwable> T assertThrows(Class<T> c, ${block} b) { return null; } public static void assertEquals(long a, long b) {} }`;
  expect(await failuresOf('SumsTest', {}, source)).toEqual(['failed']);
  expect(await failuresOf('SumsTest', { [`${name}.java`]: hiding }, source)).toEqual(['failed?']);
});
