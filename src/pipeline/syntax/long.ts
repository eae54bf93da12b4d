// The long form, .ae.
import type { Code, Contract, Name, Node, Root } from './ast.ts';
import type { Cursor } from './cursor.ts';
import { parseAssertion, parseFormula } from './expression.ts';
import { languageNamed, parseCode, parseContext, parsePair, parseType, parseValue } from './parts.ts';

const SECTIONS = ['::META', '::IN', '::CONDITION', '::EXEC', '::OUT', '::VALIDATE'] as const;
type Section = (typeof SECTIONS)[number] | '::ON' | '::EACH' | '::FAILED';
type PartialNode = Omit<Node, 'code'> & { code?: Code };

export function parseLongRoot(cursor: Cursor): Root {
  cursor.expectAny(['§ROOT'], '§ROOT');
  const root: Root = { id: cursor.expectId(), context: [], nodes: [], requests: [] };
  cursor.block(() => parseMember(cursor, root));
  return root;
}

function parseMember(cursor: Cursor, root: Root): void {
  const keyword = cursor.expectAny(['§ACT', '::CTX', '§MAP', '§PAR', '§FAIL', '§REQ'], 'a block or "}"');
  if (keyword === '::CTX') {
    for (const pair of parseContext(cursor)) root.context.push(pair);
  } else if (keyword === '§PAR') {
    cursor.id();
    cursor.block(() => root.nodes.push(parseStep(cursor, cursor.expectAny(['§ACT', '§MAP'], 'a node or "}"'))));
  } else if (keyword === '§REQ') {
    root.requests.push(cursor.expectId());
    cursor.block(() => parseRequestPart(cursor));
  } else if (keyword === '§FAIL') {
    const id = cursor.expectId();
    if (opensSections(cursor)) root.nodes.push(parseSections(cursor, id, { handler: {} }));
    else cursor.block(() => parsePair(cursor));
  } else {
    root.nodes.push(parseStep(cursor, keyword));
  }
}

function parseStep(cursor: Cursor, keyword: '§ACT' | '§MAP'): Node {
  const id = cursor.expectId();
  if (keyword === '§ACT') return parseSections(cursor, id, {});
  const hint = 'A map reads: §MAP id OVER $list AS $item { … }.';
  cursor.expect('OVER', hint);
  const over = cursor.expectAddress();
  cursor.expect('AS', hint);
  return parseSections(cursor, id, { map: { over, item: cursor.expectAddress() } });
}

/** Tells a §FAIL that runs from the older one, which holds only pairs. */
function opensSections(cursor: Cursor): boolean {
  const { end } = cursor;
  const opens = cursor.take('{') && cursor.sees('::');
  cursor.moveTo(end);
  return opens;
}

function parseSections(cursor: Cursor, id: Name, role: Pick<Node, 'map' | 'handler'>): Node {
  const draft: PartialNode = { id, ...role, meta: [], inputs: [], outputs: [], assertions: [] };
  const seen = new Set<Section>();
  const own: Section[] = role.handler ? ['::ON'] : role.map ? ['::EACH', '::FAILED'] : [];
  cursor.block(() => {
    const { at } = cursor;
    if (cursor.sees('§')) cursor.expected('a section or "}"', `Close ${id.name} with a } before this.`);
    const section = cursor.expectAny<Section>([...own, ...SECTIONS], 'a section or "}"');
    if (seen.has(section)) cursor.source.fail(at, `${id.name} has a second ${section}.`, 'Merge the two.');
    seen.add(section);
    Object.assign(draft, parseSection(cursor, section));
  });
  const hint = 'Add one, as in ::EXEC<PYTHON> { return 1 }.';
  return { ...draft, code: draft.code ?? cursor.source.fail(id.at, `${id.name} has no ::EXEC.`, hint) };
}

function parseSection(cursor: Cursor, section: Section): Partial<Node> {
  switch (section) {
    case '::ON':
      return { handler: { on: cursor.block(() => cursor.expectId()) } };
    case '::META':
      return { meta: cursor.block(() => parsePair(cursor)) };
    case '::IN':
      return { inputs: cursor.block(() => ({ key: parseLabelledAddress(cursor), value: parseValue(cursor) })) };
    case '::CONDITION': {
      cursor.expect('{');
      const condition = parseFormula(cursor);
      cursor.expect('}');
      return { condition };
    }
    case '::EXEC': {
      cursor.expect('<', 'Name the language, as in ::EXEC<PYTHON>.');
      const language = languageNamed(cursor, cursor.word() ?? cursor.expected('a language'));
      cursor.expect('>');
      return { code: parseCode(cursor, language) };
    }
    case '::OUT':
      return { outputs: cursor.block(() => parseOutput(cursor)) };
    case '::VALIDATE':
      return { assertions: cursor.block(() => parseAssertion(cursor)) };
    case '::EACH':
      return { each: parseEach(cursor) };
    case '::FAILED': {
      const { at } = cursor;
      const [failedTo, second] = cursor.block(() => cursor.expectAddress());
      if (!failedTo || second) cursor.source.fail(at, '::FAILED takes one address.', 'As in ::FAILED { $0xBAD }.');
      return { failedTo };
    }
  }
}

function parseOutput(cursor: Cursor): Contract['outputs'][number] {
  return { address: parseLabelledAddress(cursor), type: parseType(cursor) };
}

function parseEach(cursor: Cursor): Contract {
  const each: Contract = { outputs: [], assertions: [] };
  const hint = "Name an element's result first, as in ::EACH { $0xONE: Type<Int> ASSERT $0xONE > 0 }.";
  cursor.block(() => {
    if (each.outputs.length > 0) each.assertions.push(parseAssertion(cursor));
    else each.outputs.push(cursor.sees('$') ? parseOutput(cursor) : cursor.expected('an address', hint));
  });
  return each;
}

/** `$address [alias]:`. The alias is a label for people, and binds nothing. */
function parseLabelledAddress(cursor: Cursor): Name {
  const address = cursor.expectAddress();
  cursor.name(/\[[^\]\n]*\]/y);
  cursor.expect(':');
  return address;
}

function parseRequestPart(cursor: Cursor): void {
  const part = cursor.takeAny(['::SENDER', '::TARGET', '::CONTEXT', '::INSTRUCTIONS']);
  const text = () => cursor.string() ?? cursor.expected('a string');
  if (!part) parsePair(cursor);
  else if (part === '::CONTEXT') cursor.block(() => parsePair(cursor));
  else if (part === '::INSTRUCTIONS') cursor.block(text);
  else {
    cursor.expect(':');
    text();
  }
}
