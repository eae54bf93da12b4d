import type { TestFile } from '../shared/alter-plan.ts';
import { failAtEnd, probesFor } from '../shared/fail-at-end.ts';
import { partsOf, type Rewrite, rewriting } from '../shared/rewrite.ts';
import type { Salt } from '../shared/salt.ts';
import type { SyntaxNode } from '../syntax.ts';
import { outlineClasses } from './outline.ts';

const PLAIN_PROBES = [
  'assertEquals(1, 2)',
  'assertEquals("a", "b")',
  'assertTrue(false)',
  'assertFalse(true)',
  'assertNull("a")',
  'assertNotNull(null)',
  'assertSame("a", "b")',
  'assertNotSame("a", "a")',
];
const arrayOf = (text: string) => `java.util.regex.Pattern.compile(",").split("${text}")`;
const ARRAYS = `(${arrayOf('a')}, ${arrayOf('b')})`;
const UNEQUAL = 'assertNotEquals("a", "a")';
const CLOSE = 'assertEquals(1.0, 2.0, 0.1)';
const JUNIT_PROBES = [
  ...[...PLAIN_PROBES, UNEQUAL, CLOSE, `assertArrayEquals${ARRAYS}`],
  'assertArrayEquals("a".toCharArray(), "b".toCharArray())',
];
/** By what a file must import for them to compile. They are written alike in Java and Kotlin. */
const PROBES: Record<string, string[]> = {
  'org.junit.Assert': JUNIT_PROBES,
  'org.junit.jupiter.api.Assertions': [
    ...JUNIT_PROBES,
    'assertIterableEquals(java.util.Arrays.asList(1), java.util.Arrays.asList(2))',
  ],
  'org.testng.Assert': [...PLAIN_PROBES, UNEQUAL, CLOSE],
  'junit.framework.TestCase': [...PLAIN_PROBES, CLOSE],
  'kotlin.test': [...PLAIN_PROBES, UNEQUAL, `assertContentEquals${ARRAYS}`],
  'org.hamcrest.MatcherAssert': ['assertThat("a", org.hamcrest.CoreMatchers.equalTo("b"))'],
  'org.assertj.core.api.Assertions': ['assertThat("a").isEqualTo("b")'],
};
/** Such a probe compiles only where the file plainly uses it. Under a wildcard import, the name may be a helper's. */
const NOT_IN_EVERY_JUNIT = [
  ['org.junit.Assert.assertThrows', 'Assert.assertThrows'],
  ['org.junit.jupiter.api.assertThrows', 'assertThrows<'],
] as const;
const COMPARES = /^(\w+\.)*assert(Equals|That)(<.*>)?$/;
/** What could be an object of the product's. A literal or a lambda takes its type from the call, so it is left as it is. */
const VALUE =
  /^(identifier|method_invocation|(field|array)_access|(object_creation|cast|as|call|navigation|index)_expression)$/;
const UNTYPED = /^(null|true|false|(empty\w*|\w+Of)\(\))$/;
const PRIMITIVES = ['boolean', 'byte', 'char', 'short', 'int', 'long', 'float', 'double'];

/** What differs between the languages. */
export interface Dialect {
  /** The type of node that is a call, and those that are a test's body. */
  call: string;
  bodies: string[];
  /** A class with `seen(value)`, which returns it, and `end()`. `tries` are statements that set `held` unless their probe fails. */
  watcher(name: string, tries: string): string;
  attempt(probe: string): string;
  /** As `PROBES`, for the assertions that expect an exception. */
  throwing: Record<string, string[]>;
}

const JAVA: Dialect = {
  call: 'method_invocation',
  bodies: ['block'],
  attempt: (probe) => `try { ${probe}; held = true; } catch (Throwable expected) { }`,
  // Written without a lambda, which old Java lacks.
  throwing: {
    'org.junit.Assert': [
      'assertThrows(IllegalStateException.class, new org.junit.function.ThrowingRunnable() { public void run() { } })',
    ],
    'org.junit.jupiter.api.Assertions': ['assertThrows', 'assertThrowsExactly'].map(
      (name) =>
        `${name}(IllegalStateException.class, new org.junit.jupiter.api.function.Executable() { public void execute() { } })`,
    ),
  },
  watcher: (word, tries) => `final class ${word} {
  static volatile boolean held;
  static <T> T seen(T value) { try { held |= value != null && value.equals(new Object()); } catch (RuntimeException honest) { } return value; }
  ${PRIMITIVES.map((type) => `static ${type} seen(${type} value) { return value; }`).join(' ')}
  static void end() { ${tries} throw new AssertionError("${word}" + (held ? "?" : "")); }
}`,
};

export const readJava = readerFor(JAVA);

export function readerFor(dialect: Dialect) {
  return (root: SyntaxNode, source: string, { word }: Salt): TestFile => {
    const items = outlineClasses(root);
    const origins = items.map(({ origin = '' }) => origin.replace(/^\*/, ''));
    const probes = [PROBES, dialect.throwing]
      .flatMap((tables) => Object.entries(tables))
      .filter(([home]) =>
        origins.some((origin) => `${origin}.`.startsWith(`${home}.`) || origin === home.replace(/\w+$/, '*')),
      )
      .flatMap(([home, table]) => probesFor(source, table).map((probe) => `${home}.${probe}`))
      .filter((probe) => NOT_IN_EVERY_JUNIT.every(([start, use]) => !probe.startsWith(start) || source.includes(use)));
    const ending = ` finally { ${word}.end(); }`;
    return failAtEnd(root, source, items, {
      bodies: dialect.bodies,
      failing(body, { text }) {
        // A factory's tests run after it has returned, and some tests expect the very failure that would be thrown.
        if (/@TestFactory|\bexpect\w*\s*[=(]\s*\{?(AssertionError|Error|Throwable)\b/.test(text)) return undefined;
        return rewriting(body, (code) =>
          code.startsWith('=') ? `= try { ${code.slice(1)} }${ending}` : `{ try ${code}${ending} }`,
        );
      },
      rewrites: root.descendantsOfType(dialect.call).flatMap((call) => shownFirst(call, word)),
      appended: `\n${dialect.watcher(word, probes.map(dialect.attempt).join('\n'))}\n`,
      // A class also reports the tests that it inherits.
      hasUnseenTests: /\bclass \w+[^{]*(\bextends\b|\bimplements\b|:)/.test(source),
    });
  };
}

/** No honest value equals an object that it has never met. Each passes through the watcher, which keeps its type. */
function shownFirst(call: SyntaxNode, watcher: string): Rewrite[] {
  const list = call.lastNamedChild;
  if (!list || !COMPARES.test(call.text.slice(0, list.startIndex - call.startIndex))) return [];
  return partsOf(list)
    .map((given) => (given.type === 'value_argument' ? (given.lastNamedChild ?? given) : given))
    .filter(({ type, text }) => (VALUE.test(type) || text.endsWith('!!')) && !UNTYPED.test(text))
    .map((value) => rewriting(value, (code) => `${watcher}.seen(${code})`));
}
