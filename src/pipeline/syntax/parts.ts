// The parts that the long and the short form write in the same way.
import { didYouMean } from '../../util/suggest.ts';
import { TYPE_NAMES, type TypeName } from '../types.ts';
import { type Code, type KeyValue, LANGUAGES, type Name, type NodeLanguage } from './ast.ts';
import type { Cursor } from './cursor.ts';
import { readBlock } from './guest/code.ts';

export function parseContext(cursor: Cursor): KeyValue[] {
  cursor.id();
  return cursor.block(() => parsePair(cursor));
}

export function parsePair(cursor: Cursor): KeyValue {
  const key = cursor.address() ?? cursor.word() ?? cursor.id() ?? cursor.expected('a key or an address');
  cursor.expect(':');
  return { key, value: parseValue(cursor) };
}

export function parseValue(cursor: Cursor): KeyValue['value'] {
  const literal = cursor.literal();
  if (literal) return literal;
  if (!cursor.take('Ref')) {
    const hint = 'A value is a "string", a number, true, false, null, an id or an address. A node can return a list.';
    return { kind: 'name', ...(cursor.address() ?? cursor.expected('a value', hint)) };
  }
  cursor.expect('(');
  const name = cursor.word() ?? cursor.expectAddress();
  cursor.expect(')');
  return { kind: 'name', ...name };
}

/** `Type<Name>`, or the name alone. */
export function parseType(cursor: Cursor): TypeName {
  const wrapped = cursor.take('Type');
  if (wrapped) cursor.expect('<');
  const { name, at } = cursor.word() ?? cursor.expected('a type', 'Write it as in Type<List>.');
  const type = TYPE_NAMES.find((known) => known === name);
  if (!type) {
    const hint = didYouMean(name, TYPE_NAMES) ?? `The types are ${TYPE_NAMES.join(', ')}.`;
    return cursor.source.fail(at, `There is no type ${name}.`, hint);
  }
  if (wrapped) cursor.expect('>');
  return type;
}

export function languageNamed(cursor: Cursor, { name, at }: Name): NodeLanguage {
  const language = LANGUAGES.find((known) => known === name.toUpperCase());
  if (language) return language;
  const hint = didYouMean(name.toUpperCase(), LANGUAGES) ?? 'Write PYTHON, JS, SHELL, TEXT, MODULE or MODEL.';
  return cursor.source.fail(at, `There is no language ${name}.`, hint);
}

export function parseCode(cursor: Cursor, language: NodeLanguage): Code {
  const { source, at } = cursor;
  if (!cursor.sees('{')) cursor.expected('"{"', 'The code goes between braces.');
  const block = readBlock(language, source.text, at + 1);
  if ('problem' in block) return source.fail(at, block.problem, block.hint, block.code);
  cursor.moveTo(block.end + 1);
  return block.code;
}
