// A gemspec is a program. Only its whole lines that give metadata a literal value may change without a person.
import type { ManifestReader } from '../shared/manifests/reader.ts';
import { partsOf } from '../shared/rewrite.ts';
import { loadGrammar, type SyntaxNode } from '../syntax.ts';

const { raw } = String;
const FIELD =
  'version|summary|description|authors?|email|homepage|licenses?|date|files|extra_rdoc_files|post_install_message|required_ruby_version';
/** Other keys name plugins to load, or where the gem is published. */
const KEY = raw`["'](?:\w+_uri|rubygems_mfa_required)["']`;
/** With no escape, and no code inside it. */
const STRING = raw`(?:"(?:[^"\\#]|#(?![{$@]))*"|'[^'\\]*')(?:\.freeze)?`;
const WORDS = raw`%w(?:\[[\w\s./*@-]*\]|\([\w\s./*@-]*\))`;
const listOf = (item: string) => raw`\s*(?:${item}\s*,\s*)*(?:${item}\s*)?`;
const TERM = raw`(?:${STRING}|${WORDS}|(?:Dir)?\[${listOf(STRING)}\]|Dir\.glob\(${STRING}\))`;
const VALUE = raw`${TERM}(?: *(?:\+\s*|\\\r?\n *)${TERM})*`;
const HEREDOC = /^<<[~-](\w+)\r?\n(?:(?![ \t]*\1\r?\n)(?:[^\\#\n]|#(?![{$@]))*\n)*[ \t]*\1(?=\r?\n)/;
const OWN_VERSION = /^PATH\r?\n {2}remote: \.\r?\n {2}specs:\r?\n {4}([\w.-]+) \(\d[\w.]*\)/m;

export const readGemspec: ManifestReader = async (before, after) => {
  const parse = await loadGrammar('ruby');
  const [old, now] = [before, after].map((text) => parse(text, (root) => withoutMetadata(root, text)));
  if (old === now) return [];
  throw new Error('it is code, and more than its literal metadata differs');
};

/** Bundler writes the project's own version into it. */
export const readGemfileLock: ManifestReader = (before, after) => {
  const [old, now] = [before, after].map((text) => {
    const own = OWN_VERSION.exec(text)?.[1];
    return text.replace(/^( +)(\S+) \(\d[\w.]*\)(?=\r?$)/gm, (line, _, name) =>
      name === own ? line.replace(/\(.*/, '') : line,
    );
  });
  if (old === now) return [];
  throw new Error("more than the project's own version differs");
};

function withoutMetadata(root: SyntaxNode, text: string): string {
  const call = root.descendantsOfType('call').find((node) => /^Gem::Specification\.new\b/.test(node.text.slice(0, 30)));
  const block = call?.childForFieldName('block');
  const name = /^\|(\w+)\|$/.exec(block?.childForFieldName('parameters')?.text ?? '')?.[1];
  if (root.hasError || !name) return text;
  const lines = partsOf(block?.childForFieldName('body')).flatMap((node) => metadataAt(node, text, name) ?? []);
  const without = (cuts: typeof lines) =>
    [{ end: 0 }, ...cuts].map(({ end }, index) => text.slice(end, cuts[index]?.start)).join('');
  // The rest may make something else of a field, as in `executables = spec.files.grep(…)`.
  const read = new Set(without(lines).match(/(?<=[.:])\w+\b(?!(\[.{1,40}\])? *=[^=~])/g));
  return without(lines.filter(({ field }) => !read.has(field)));
}

/** The grammar says where a statement stands. What it holds is matched strictly, since Ruby may read it otherwise. */
function metadataAt({ type, startIndex, endIndex }: SyntaxNode, text: string, name: string) {
  const start = text.lastIndexOf('\n', startIndex) + 1;
  const target = raw`^[ \t]*${name}\.(?:(${FIELD})|metadata(\[${KEY}\])?) *= *`;
  const [head, field, key] = (type === 'assignment' && new RegExp(target).exec(text.slice(start))) || [];
  if (!head || head.search(/\S/) !== startIndex - start) return undefined;
  const one = raw`(?:${VALUE}|${name}\.homepage)`;
  const literal = key ? one : field ? VALUE : raw`\{${listOf(`${KEY} *=> *${one}`)}\}`;
  const rest = text.slice(start + head.length);
  const [value] = (field && HEREDOC.exec(rest)) || new RegExp(`^${literal}`).exec(rest) || [];
  const [ending] = (value && /^[ \t]*(#[^\n]*)?\r?\n/.exec(rest.slice(value.length))) || [];
  if (!value || !ending) return undefined;
  const end = start + head.length + value.length + ending.length;
  return endIndex <= end ? { start, end, field: field ?? 'metadata' } : undefined;
}
