import { readerFor } from '../jvm/alter.ts';

const BY_CLASS = ['assertThrows(IllegalStateException::class.java) { }'];

export const readKotlin = readerFor({
  call: 'call_expression',
  bodies: ['function_body'],
  attempt: (probe) => `try { ${probe}; held = true } catch (_: Throwable) { }`,
  throwing: {
    'org.junit.Assert': BY_CLASS,
    'org.junit.jupiter.api.Assertions': BY_CLASS,
    'org.junit.jupiter.api': ['assertThrows<IllegalStateException> { }'],
    'kotlin.test': ['assertFailsWith<IllegalStateException> { }', 'assertFails { }'],
  },
  watcher: (word, tries) => `private object ${word} {
  @Volatile var held = false
  fun <T> seen(value: T): T { try { if (value == Any()) held = true } catch (_: RuntimeException) { }; return value }
  fun end() {
    ${tries}
    throw AssertionError("${word}" + if (held) "?" else "")
  }
}`,
});
