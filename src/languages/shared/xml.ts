export interface Element {
  tag: string;
  attributes: Record<string, string | undefined>;
  children: Element[];
  text: string;
}

export async function parseXml(xml: string): Promise<Element[]> {
  const { XMLParser, XMLValidator } = await import('fast-xml-parser');
  if (/^(\s|<\?.*?\?>)*<!DOCTYPE/.test(xml)) throw new Error('it has a DOCTYPE');
  const valid = XMLValidator.validate(xml);
  if (valid !== true) throw new Error(`line ${valid.err.line}: ${valid.err.msg}`);
  const parser = new XMLParser({
    preserveOrder: true,
    ignoreAttributes: false,
    attributeNamePrefix: '',
    parseTagValue: false,
    htmlEntities: true,
    removeNSPrefix: true,
  });
  return elementsOf(parser.parse(xml));
}

function elementsOf(nodes: Record<string, unknown>[]): Element[] {
  return nodes.flatMap((node) => {
    const tag = Object.keys(node).find((key) => key !== ':@' && key !== '#text');
    if (!tag) return [];
    const inside = node[tag] as Record<string, unknown>[];
    const attributes = (node[':@'] ?? {}) as Element['attributes'];
    return { tag, attributes, children: elementsOf(inside), text: inside.map((part) => part['#text'] ?? '').join('') };
  });
}
