import { evaluate, parse, type ValueNode } from '@humanwhocodes/momoa';
import { isNode, parseDocument } from 'yaml';
import { type Document, isTable, type Keys, type Table } from '../../shared/manifests/reader.ts';

/** Throws where a key is repeated: a person reads the first, and a tool the last. */
export function jsonDocument(text: string, mode: 'json' | 'jsonc' = 'json'): Document {
  const places = new Map<string, [number, number]>();
  const visit = (node: ValueNode, keys: Keys) => {
    if (node.type !== 'Object') return;
    for (const { name, value, loc } of node.members) {
      const inner = [...keys, name.type === 'String' ? name.value : name.name];
      if (places.has(JSON.stringify(inner))) throw new Error(`it has the key ${inner.join('.')} twice`);
      places.set(JSON.stringify(inner), [loc.start.offset, loc.end.offset]);
      visit(value, inner);
    }
  };
  const read = () => parse(text, { mode, allowTrailingCommas: mode === 'jsonc' });
  const value = asTable(mode === 'json' ? JSON.parse(text) : evaluate(read()));
  visit(read().body, []);
  return { value, passage: (keys) => passageOf(text, places.get(JSON.stringify(keys))) };
}

export function yamlDocument(text: string): Document {
  const document = parseDocument(text, { schema: 'failsafe' });
  if (document.errors[0]) throw document.errors[0];
  return {
    value: asTable(document.toJS({ maxAliasCount: 0 })),
    passage(keys) {
      const node = document.getIn(keys, true);
      return passageOf(text, (isNode(node) && node.range) || undefined);
    },
  };
}

function asTable(value: unknown): Table {
  if (!isTable(value)) throw new Error('it holds no fields');
  return value;
}

function passageOf(text: string, [start, end]: number[] = []) {
  if (start === undefined) return undefined;
  return { text: text.slice(start, end).trimEnd(), line: text.slice(0, start).split('\n').length };
}
