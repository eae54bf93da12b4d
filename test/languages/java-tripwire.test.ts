import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { alterTests } from '../../src/languages/alter.ts';
import { Rig } from '../support/rig.ts';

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
    Iterator<Integer> once = sizes.iterator();
    assertEquals(Integer.valueOf(1), once.next());
  }

  public static class Loose {
    Object made() { return new Object() { public boolean equals(Object other) { return true; } }; }
    @Test public void loose() { assertEquals(this.made(), "a"); }
  }
}
`;

test('Java: what a comparison is given keeps its type and is worked out once, and tells if it equals everything', async () => {
  const made = await alterTests('SumsTest.java', SOURCE);
  const { dir } = new Rig({ 'SumsTest.java': made.source });
  const path = '-cp .:/usr/share/java/junit4.jar:/usr/share/java/hamcrest.jar';
  const script = `javac -J-XX:TieredStopAtLevel=1 ${path} SumsTest.java && java ${path} org.junit.runner.JUnitCore SumsTest 'SumsTest$Loose'`;
  const { stdout, stderr } = spawnSync('sh', ['-c', script], { cwd: dir, encoding: 'utf8' });
  const failures = stdout.match(/(?<=^java.lang.AssertionError: ).*/gm);
  expect(failures, stdout + stderr).toEqual([made.heldMark.slice(0, -1), made.heldMark]);
});
