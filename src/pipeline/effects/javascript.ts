import { runInNewContext } from 'node:vm';
import type { SyntaxNode } from '../../languages/syntax.ts';
import { type Aliases, argumentsOf, isFetchMethod, LONGEST_CHAIN } from './calls.ts';
import { type Analysis, addEffect, addImport, effectOf, hostsIn, markUnknowable, type Rules } from './effects.ts';

const HTTP = '(fetch|https?|axios|got|ky|undici|node-fetch|superagent)';
const WRITES = 'writeFile|appendFile|createWriteStream|mkdir|rm|rmdir|unlink|rename|copyFile|cp|truncate|chmod|chown';
const RULES: Rules = [
  [/^(child_process|cluster|execa|shelljs|cross-spawn)(\.|$)/, 'process'],
  [/^(net|tls|dgram|dns|http2|ws|WebSocket|pg|mysql2?|mongodb|redis|nodemailer|openai)(\.|$)/, 'network'],
  [new RegExp(`^${HTTP}\\.(post|put|patch|delete|createServer)$`), 'network'],
  [new RegExp(`^${HTTP}(\\.\\w+)?$`), 'get'],
  [new RegExp(`^fs(\\.promises)?\\.(${WRITES}|symlink|link|utimes)(Sync)?$`), 'write'],
  [/^fs(\.promises)?(\.\w+)?$/, 'read'],
];
const ON_ONE_FILE = /^fs.*\.((read|write|append)File(Sync)?|create\w+Stream|open(Sync)?)$/;
const DYNAMIC = /^(eval|Function|global|globalThis|module|process)$/;
const CLOCK_OR_CHANCE =
  /\b(Date|Temporal|DateTimeFormat|performance|WeakRef|generateKey\w*|createECDH)\b|[Rr]andom|Math(?!\.)/;
const PLAIN_MODULES = /^(assert|buffer|crypto|events|fs|path|querystring|string_decoder|url|util|zlib)(\.|$)/;
/** A shared context has none of these: they compile text, or let work go on after the node has ended. */
const KEPT_OUT = ['eval', 'Function', 'globalThis', 'WebAssembly', 'Atomics', 'FinalizationRegistry'];

let nodeGlobals: Set<string> | undefined;

function isNodeWord(name: string): boolean {
  if (!nodeGlobals) {
    const bare = new Set<string>(runInNewContext('Object.getOwnPropertyNames(globalThis)'));
    const added = Object.getOwnPropertyNames(globalThis).filter((name) => !bare.has(name));
    nodeGlobals = new Set([...added, ...KEPT_OUT, 'import', 'require', 'WebSocket', 'module', 'exports', '__dirname']);
  }
  return nodeGlobals.has(name);
}

export function isPlainJavaScriptModule(name: string): boolean {
  return PLAIN_MODULES.test(name);
}

export function isInertJavaScript(text: string): boolean {
  return !text.match(/[\w$]+/g)?.some(isNodeWord);
}

export function isVolatileJavaScript(text: string): boolean {
  return CLOCK_OR_CHANCE.test(text);
}

export function readJavaScript(root: SyntaxNode, analysis: Analysis): void {
  const aliases: Aliases = new Map();
  const words = ['identifier', 'shorthand_property_identifier', 'import'];
  const names = ['member_expression', 'subscript_expression', 'call_expression', 'new_expression'];
  for (const node of root.descendantsOfType([...words, ...names, 'variable_declarator', 'string_fragment'])) {
    if (node.type === 'string_fragment') analysis.hosts.push(...hostsIn(node.text));
    else if (words.includes(node.type)) readWord(node, analysis);
    else if (node.type === 'variable_declarator') readBinding(node, aliases);
    else if (/^(call|new)/.test(node.type)) readCall(node, aliases, analysis);
    else if (!isCalled(node)) readName(nameOf(node, aliases), node, analysis);
  }
}

function readWord({ text }: SyntaxNode, analysis: Analysis): void {
  if (isNodeWord(text)) analysis.needsNode = true;
  if (DYNAMIC.test(text)) markUnknowable(analysis);
}

function isCalled(node: SyntaxNode): boolean {
  return node.parent?.childForFieldName('function')?.id === node.id;
}

function readBinding(node: SyntaxNode, aliases: Aliases): void {
  const [target, name] = [node.childForFieldName('name'), nameOf(node.childForFieldName('value'), aliases)];
  if (!target || name.startsWith('?') || name.length > 100) return;
  if (target.type === 'identifier') aliases.set(target.text, name);
  for (const part of target.type === 'object_pattern' ? target.namedChildren : []) {
    const [key, local] = [part.childForFieldName('key') ?? part, part.childForFieldName('value') ?? part];
    aliases.set(local.text, `${name}.${key.text}`);
  }
}

function readName(name: string, node: SyntaxNode, analysis: Analysis, path?: string): void {
  const kind = effectOf(RULES, name);
  // Naming the module is no access yet, but it counts as one.
  if (kind) addEffect(analysis, kind, name, node, /^fs(\.promises)?$/.test(name) ? '' : path);
}

function readCall(node: SyntaxNode, aliases: Aliases, analysis: Analysis): void {
  const name = nameOf(node.childForFieldName('function') ?? node.childForFieldName('constructor'), aliases);
  const given = argumentsOf(node);
  if (/^\?(require|import)$/.test(name)) {
    const loaded = nameOf(node, aliases);
    const packageName = /^(?:node:)?((?:@[\w.-]+\/)?\w[\w.-]*)/.exec(literalOf(given[0]) ?? '')?.[1];
    if (!packageName) markUnknowable(analysis);
    else if (!isPlainJavaScriptModule(loaded)) addImport(analysis, packageName);
    readName(loaded, node, analysis);
    return;
  }
  const path = ON_ONE_FILE.test(name) ? literalOf(given[0]) : undefined;
  readName(name, node, analysis, path);
  if (/^fs.*\.open(Sync)?$/.test(name) && /[wa+]/.test(literalOf(given[1]) ?? '')) {
    addEffect(analysis, 'write', name, node, path);
  }
  if (effectOf(RULES, name) === 'get' && given.some(sends)) addEffect(analysis, 'network', name, node);
}

function sends(options: SyntaxNode): boolean {
  if (options.type !== 'object') return false;
  return options.namedChildren.some((pair) => {
    const key = (pair.childForFieldName('key') ?? pair).text.replace(/["']/g, '');
    return key === 'body' || (key === 'method' && !isFetchMethod(literalOf(pair.childForFieldName('value'))));
  });
}

function literalOf(node: SyntaxNode | null | undefined): string | undefined {
  const isPlain =
    /string$/.test(node?.type ?? '') && !node?.namedChildren.some(({ type }) => type !== 'string_fragment');
  return isPlain ? node?.text.slice(1, -1) : undefined;
}

/** A dotted name such as `fs.promises.rm`. It starts with `?` unless it leads back to a module or to `fetch`. */
function nameOf(node: SyntaxNode | null | undefined, aliases: Aliases, depth = 0): string {
  if (!node || depth > LONGEST_CHAIN) return '?';
  const inner = (field: string) => nameOf(node.childForFieldName(field), aliases, depth + 1);
  const member = (name = '?') => `${inner('object')}.${name}`.replace(/^\?global(This)?\.|\.default$/, '');
  switch (node.type) {
    case 'identifier':
    case 'import':
      return aliases.get(node.text) ?? (/^(fetch|WebSocket)$/.test(node.text) ? node.text : `?${node.text}`);
    case 'member_expression':
      return member(node.childForFieldName('property')?.text);
    case 'subscript_expression':
      return member(literalOf(node.childForFieldName('index')));
    case 'await_expression':
    case 'parenthesized_expression':
      return nameOf(node.firstNamedChild, aliases, depth + 1);
    case 'call_expression': {
      const loaded = /^\?(require|import)$/.test(inner('function')) ? literalOf(argumentsOf(node)[0]) : undefined;
      return loaded?.replace(/^node:/, '').replace('/', '.') ?? '?';
    }
    default:
      return '?';
  }
}
