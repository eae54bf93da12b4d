// The short form, .as. It parses straight to the long form's tree, so that every place points into the file as written.
import { defaultLevel, findIntent } from '../intents.ts';
import { tagOf } from '../levels.ts';
import { toJson } from '../value.ts';
import type { KeyValue, Name, Node, Root } from './ast.ts';
import type { Cursor } from './cursor.ts';
import { parseAssertion } from './expression.ts';
import { languageNamed, parseCode, parseContext, parseType } from './parts.ts';

const SHAPE = 'A step reads: $0xNAME: Type = @std.proc.transform($0xINPUT) { code }.';

/** Nodes are numbered through the whole file, so `earlier` counts those of the roots before this one. */
export function parseShortRoot(cursor: Cursor, earlier: number): Root {
  const { at } = cursor;
  if (!cursor.take('@pipeline')) cursor.expected('@pipeline', 'Every step goes between @pipeline and @end.');
  const root: Root = { id: cursor.id() ?? { name: '0xFF_MAIN', at }, context: [], nodes: [], requests: [] };
  while (!cursor.take('@end')) {
    if (cursor.done) cursor.source.fail(at, 'This pipeline is never closed.', 'End it with @end.');
    if (cursor.take('::CTX')) for (const pair of parseContext(cursor)) root.context.push(pair);
    else root.nodes.push(parseStep(cursor, earlier + root.nodes.length + 1));
  }
  return root;
}

function parseStep(cursor: Cursor, number: number): Node {
  const address = cursor.address() ?? cursor.expected('a step, ::CTX or @end', SHAPE);
  cursor.expect(':', SHAPE);
  const type = parseType(cursor);
  cursor.expect('=', SHAPE);
  cursor.expect('@', SHAPE);
  const intent = cursor.name(/[\w.-]+/y) ?? cursor.expected('an intent', SHAPE);
  const inputs = parseArguments(cursor).map((key): KeyValue => ({ key, value: { kind: 'name', ...key } }));
  const named = cursor.word();
  const defaults = findIntent(intent.name);
  const language = named ? languageNamed(cursor, named) : (defaults?.language ?? 'PYTHON');
  const code = parseCode(cursor, language);
  const assertions = [];
  while (cursor.take('|')) assertions.push(parseAssertion(cursor));
  return {
    id: { name: `0xA${String(number).padStart(2, '0')}`, at: address.at },
    meta: [
      setting('_intent', intent.name, intent.at),
      setting('_safety', tagOf(defaultLevel(defaults, language)), intent.at),
    ],
    inputs,
    code,
    outputs: [{ address, type }],
    assertions,
  };
}

function setting(name: string, value: string, at: number): KeyValue {
  return { key: { name, at }, value: { kind: 'literal', json: toJson(value), at } };
}

function parseArguments(cursor: Cursor): Name[] {
  const names: Name[] = [];
  if (!cursor.take('(')) return names;
  while (!cursor.take(')')) {
    names.push(cursor.expectAddress());
    cursor.take(',');
  }
  return names;
}
