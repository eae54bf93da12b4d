import { readerFor } from '../jvm/alter.ts';

export const readKotlin = readerFor({
  call: 'call_expression',
  bodies: ['function_body'],
  attempt: (probe) => `try { ${probe}; held = true } catch (_: Throwable) { }`,
  watcher: (word, tries) => `private object ${word} {
  @Volatile var held = false
  fun <T> seen(value: T): T { try { if (value == Any()) held = true } catch (_: RuntimeException) { }; return value }
  fun end() {
    ${tries}
    throw AssertionError("${word}" + if (held) "?" else "")
  }
}`,
});
