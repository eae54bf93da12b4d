import type { SyntaxNode } from '../../languages/syntax.ts';
import { type Aliases, argumentsOf, isFetchMethod, LONGEST_CHAIN } from './calls.ts';
import {
  type Analysis,
  addEffect,
  addImport,
  type EffectKind,
  effectOf,
  hostsIn,
  markUnknowable,
  type Rules,
} from './effects.ts';

const HTTP = '(requests|httpx|aiohttp|urllib3|urllib\\.request|http\\.client)';
const RULES: Rules = [
  [/^(subprocess|multiprocessing|pty|pexpect|sh|plumbum|webbrowser)(\.|$)/, 'process'],
  [/^os\.(system|popen|exec\w+|spawn\w+|posix_spawnp?|fork|forkpty)$/, 'process'],
  [/^asyncio\.create_subprocess_|\.ProcessPoolExecutor$/, 'process'],
  [/^(socket|socketserver|smtplib|ftplib|imaplib|poplib|telnetlib|xmlrpc|http\.server|websockets?)(\.|$)/, 'network'],
  [/^(paramiko|boto3|psycopg2?|pymysql|pymongo|redis|grpc|openai|anthropic|ollama)(\.|$)/, 'network'],
  [/^asyncio\.(open_connection|start_server)$/, 'network'],
  [new RegExp(`^${HTTP}(\\.\\w+\\(\\))?\\.(post|put|patch|delete)$`), 'network'],
  [new RegExp(`^${HTTP}(\\.|$)`), 'get'],
  [/^shutil(\.|$)|^os\.(remove|unlink|renames?|replace|mkdir|makedirs|rmdir|removedirs)$/, 'write'],
  [/^os\.(chmod|chown|link|symlink|truncate|utime)$|^numpy\.save\w*$/, 'write'],
  [/\.(write_text|write_bytes|touch|unlink|mkdir|rmdir|symlink_to|savefig|extractall)$/, 'write'],
  [/^(glob|fileinput)(\.|$)|^os\.(open|listdir|scandir|walk|stat|lstat|readlink|access)$/, 'read'],
  [/^os\.path\.(exists|isfile|isdir|getsize|getmtime)$/, 'read'],
  [/\.(read_text|read_bytes|iterdir|r?glob|is_file|is_dir|exists)$/, 'read'],
];
const OPENS = /^((builtins|io|codecs|gzip|bz2|lzma|tarfile)\.)?open$|^(zipfile\.ZipFile|io\.FileIO)$/;
const LOADS =
  /^pandas\.(read_\w+|ExcelFile|HDFStore)$|^numpy\.(load|loadtxt|genfromtxt|fromfile|fromregex|memmap)$|^sqlite3\.connect$/;
const REQUESTS = new RegExp(`^${HTTP}\\b.*\\.(urlopen|Request|request)$`);
const SAVES = /\.to_(csv|json|excel|parquet|pickle)$/;
const DYNAMIC = /^(eval|exec|getattr|globals|vars|__import__|__builtins__)$|^sys\.modules|\.__(globals|subclasses)__/;
const CLOCK_OR_CHANCE = /random|\.(now|utcnow|today|sample|shuffle|environ)$/;
/** Modules that reach no clock, randomness or file, but by the names above. */
const PLAIN_MODULES = new Set(
  `abc array ast base64 binascii bisect calendar cmath collections colorsys contextlib copy csv dataclasses datetime
  decimal difflib enum fnmatch fractions functools graphlib hashlib heapq hmac html io ipaddress itertools json keyword
  math numbers numpy operator pandas pprint re shlex statistics string struct sys textwrap tomllib typing unicodedata
  urllib zlib`.split(/\s+/),
);

export function isPlainPythonModule(name: string): boolean {
  return PLAIN_MODULES.has(name);
}

export function isInertPython(text: string): boolean {
  return !/import|open|eval|exec|getattr|globals|vars|modules|__/.test(text);
}

export function readPython(root: SyntaxNode, analysis: Analysis): void {
  const aliases: Aliases = new Map([['open', 'open']]);
  const wanted = ['import_statement', 'import_from_statement', 'assignment', 'as_pattern', 'call', 'attribute'];
  for (const node of root.descendantsOfType([...wanted, 'identifier', 'string_content'])) {
    if (node.type === 'identifier' || node.type === 'attribute') {
      const name = nameOf(node, aliases);
      readUncalled(name, node, analysis);
      if (node.type === 'attribute') readName(name, node, analysis);
    } else if (node.type === 'string_content') analysis.hosts.push(...hostsIn(node.text));
    else if (node.type.startsWith('import')) readImport(node, aliases, analysis);
    else if (node.type === 'call') readCall(node, aliases, analysis);
    else readBinding(node, aliases);
  }
}

function readImport(node: SyntaxNode, aliases: Aliases, analysis: Analysis): void {
  const from = node.childForFieldName('module_name')?.text;
  const imported = node.childrenForFieldName('name');
  if (from && imported.length === 0) readModule(from, node, analysis);
  for (const item of imported) {
    const written = (item.childForFieldName('name') ?? item).text;
    const name = from ? `${from}.${written}` : written;
    const alias = item.childForFieldName('alias')?.text ?? (from && written);
    const top = name.replace(/\..*/, '');
    aliases.set(alias ?? top, alias ? name : top);
    readModule(name, node, analysis);
  }
}

function readModule(name: string, node: SyntaxNode, analysis: Analysis): void {
  const top = name.replace(/\..*/, '');
  if (!top) markUnknowable(analysis);
  else if (!isPlainPythonModule(top)) addImport(analysis, top);
  readName(name, node, analysis);
}

/** `name = value`, or `value as name`. */
function readBinding(node: SyntaxNode, aliases: Aliases): void {
  const target = node.childForFieldName('left') ?? node.childForFieldName('alias');
  const name = nameOf(node.type === 'assignment' ? node.childForFieldName('right') : node.firstNamedChild, aliases);
  if (target && !name.startsWith('?') && name.length < 100) aliases.set(target.text, name);
}

function readName(name: string, node: SyntaxNode, analysis: Analysis): void {
  if (DYNAMIC.test(name.replace(/^\?/, ''))) markUnknowable(analysis);
  if (CLOCK_OR_CHANCE.test(name)) analysis.volatile = true;
  const kind = effectOf(RULES, name);
  if (kind) addEffect(analysis, kind, name.replace(/^\?/, ''), node);
}

/** In `map(open, names)`, no call shows which files are opened. */
function readUncalled(name: string, node: SyntaxNode, analysis: Analysis): void {
  const opens = OPENS.test(name) || LOADS.test(name);
  if (!opens && !DYNAMIC.test(name.replace(/^\?/, ''))) return;
  const { id, parent } = node;
  const isNoValue = ['function', 'attribute', 'name'].some((field) => parent?.childForFieldName(field)?.id === id);
  if (isNoValue || /^(dotted_name|aliased_import)$/.test(parent?.type ?? '')) return;
  if (opens) addEffect(analysis, 'read', name, node);
  else markUnknowable(analysis);
}

function readCall(node: SyntaxNode, aliases: Aliases, analysis: Analysis): void {
  const callee = node.childForFieldName('function');
  const name = nameOf(callee, aliases);
  if (callee?.type !== 'attribute') readName(name, node, analysis);
  if (/import|getattr/.test(name)) readName(nameOf(node, aliases), node, analysis);
  const argument = (index: number, keyword = '') => argumentOf(node, index, keyword);
  const add = (kind: EffectKind, path?: string) => addEffect(analysis, kind, name.replace(/^\?/, ''), node, path);
  if (OPENS.test(name) || LOADS.test(name)) {
    const file = argument(0, 'file');
    const inMemory = literalOf(file) === ':memory:' || /^io\.(String|Bytes)IO/.test(nameOf(file, aliases));
    if (LOADS.test(name) && /^https?:/.test(literalOf(file) ?? '')) add('get');
    else if (!inMemory) add(OPENS.test(name) ? accessBy(argument(1, 'mode')) : 'read', literalOf(file));
  } else if (/^pathlib\..*\.open$/.test(name)) add(accessBy(argument(0, 'mode')));
  else if (SAVES.test(name) && argument(0)) add('write', literalOf(argument(0)));
  else if (REQUESTS.test(name) && sends(name, argument)) add('network');
}

function accessBy(mode: SyntaxNode | undefined): EffectKind {
  return mode && /[wax+]/.test(literalOf(mode) ?? 'w') ? 'write' : 'read';
}

function sends(name: string, argument: (index: number, keyword: string) => SyntaxNode | undefined): boolean {
  const method = argument(name.endsWith('.request') ? 0 : -1, 'method');
  const body = argument(/\.(urlopen|Request)$/.test(name) ? 1 : -1, 'data');
  return Boolean((method && !isFetchMethod(literalOf(method))) || (body && body.type !== 'none'));
}

function argumentOf(call: SyntaxNode, index: number, keyword: string): SyntaxNode | undefined {
  const all = argumentsOf(call);
  const named = all.find((node) => node.type === 'keyword_argument' && node.firstChild?.text === keyword);
  return named?.childForFieldName('value') ?? all.filter(({ type }) => type !== 'keyword_argument')[index];
}

function literalOf(node: SyntaxNode | undefined): string | undefined {
  if (node?.type !== 'string' || node.namedChildren.some(({ type }) => type === 'interpolation')) return undefined;
  return node.namedChildren.find(({ type }) => type === 'string_content')?.text ?? '';
}

/** A dotted name such as `requests.Session().post`. It starts with `?` unless it leads back to an import. */
function nameOf(node: SyntaxNode | null | undefined, aliases: Aliases, depth = 0): string {
  if (!node || depth > LONGEST_CHAIN) return '?';
  if (node.type === 'identifier')
    return aliases.get(node.text) ?? (/^(json|sys)$/.test(node.text) ? node.text : `?${node.text}`);
  const inner = (part: SyntaxNode | null | undefined) => nameOf(part, aliases, depth + 1);
  if (node.type === 'attribute') return `${inner(node.childForFieldName('object'))}.${node.lastChild?.text}`;
  if (node.type !== 'call') return '?';
  const callee = inner(node.childForFieldName('function'));
  if (/^(\?__import__|importlib\.import_module)$/.test(callee)) return literalOf(argumentOf(node, 0, 'name')) ?? '?';
  if (callee === '?getattr') return `${inner(argumentOf(node, 0, ''))}.${literalOf(argumentOf(node, 1, '')) ?? '?'}`;
  return `${callee}()`;
}
