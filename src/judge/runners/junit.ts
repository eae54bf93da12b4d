import { CUT_SHORT, type Entry } from './report.ts';
import type { Sources } from './sources.ts';

interface Element {
  tag: string;
  attributes: Record<string, string | undefined>;
  children: Element[];
  text: string;
}

/** A JUnit XML file, as pytest and most other runners write it. */
export async function readJunit(xml: string, sources: Sources): Promise<Entry[]> {
  const roots = (await parseXml(xml)).filter(({ tag }) => /^testsuites?$/.test(tag));
  if (roots.length === 0) throw new Error('it has no <testsuite> element');
  return roots.flatMap((root) => entriesIn(root, undefined, sources));
}

function entriesIn(element: Element, suite: Element | undefined, sources: Sources): Entry[] {
  if (element.tag === 'testcase') return [entryOf(element, suite, sources)];
  const inner = element.tag === 'testsuite' ? element : suite;
  return element.children.flatMap((child) => entriesIn(child, inner, sources));
}

function entryOf(testcase: Element, suite: Element | undefined, sources: Sources): Entry {
  const { name, classname = '', status: said = '' } = testcase.attributes;
  const failure = testcase.children.find(({ tag }) => tag === 'failure' || tag === 'error');
  const skip = testcase.children.find(({ tag }) => tag === 'skipped');
  const status = failure ? 'failed' : skip || /^(skipped|disabled|notrun)$/.test(said) ? 'skipped' : 'passed';
  const message = failure && [failure.attributes.message, failure.text].filter(Boolean).join('\n');
  const stated = testcase.attributes.file ?? suite?.attributes.file;

  if (name === undefined) return CUT_SHORT;
  if (/^collection (failure|skipped)$/.test((failure ?? skip)?.attributes.message ?? '')) {
    return { file: sources.fileOfClass(name, '.py')?.file ?? sources.fileAt(stated ?? ''), status, message };
  }
  const ms = Number(testcase.attributes.time) * 1000;
  const { file, classes } = placeOf(classname, stated, suite?.attributes.name ?? '', sources);
  return {
    file,
    name: [...classes, name].filter(Boolean).join(' > '),
    status,
    message,
    ms: Number.isFinite(ms) ? ms : undefined,
  };
}

function placeOf(classname: string, stated: string | undefined, suite: string, sources: Sources) {
  // For an inherited test, pytest states the file of its base class. The class name has the file that was collected.
  const byClass = sources.fileOfClass(classname, stated?.endsWith('.py') ? '.py' : '');
  if (byClass && (!stated || stated.endsWith('.py'))) return byClass;
  const file = [stated ?? '', classname, suite]
    .filter((name) => /\.\w+$/.test(name))
    .map((name) => sources.fileAt(name))
    .find((path) => sources.paths.has(path));
  if (file) return { file, classes: sources.fileAt(classname) === file ? [] : [classname] };
  return { file: '', classes: [...new Set([suite, classname])] };
}

async function parseXml(xml: string): Promise<Element[]> {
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
