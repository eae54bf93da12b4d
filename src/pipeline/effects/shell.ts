import type { SyntaxNode } from '../../languages/syntax.ts';
import { type Analysis, addEffect, type EffectKind, effectOf, hostsIn, type Rules } from './effects.ts';

// Every command is a process, so those whose whole work is known count as that work, and only the rest as L4.
const HARMLESS = new Set(
  `: [ base32 basename bc break cd continue date declare dirname echo exit export expr false getopts let local mapfile
  mktemp printenv printf pwd read readarray readonly return seq set shift shopt sleep test tr trap true uname unset
  uuidgen wait whoami yes`.split(/\s+/),
);
/** Filters read files only if they are given more operands than this. */
const FILTERS = new Map([
  ...`base64 cat cksum cmp comm column cut diff fold head join md5sum nl od paste rev sha1sum sha256sum sha512sum shuf sort
  tac tail uniq wc xxd`
    .split(/\s+/)
    .map((name) => [name, 0] as const),
  ...['awk', 'egrep', 'grep', 'jq', 'sed'].map((name) => [name, 1] as const),
]);
const RULES: Rules = [
  [/^(nc|ncat|socat|telnet|ssh|scp|sftp|ftp|rsync|ping|dig|nslookup)$/, 'network'],
  [/^(curl|wget)$/, 'get'],
  [/^(rm|rmdir|mv|cp|mkdir|touch|tee|ln|chmod|chown|truncate|dd|install|tar|zip|unzip|gzip|gunzip)$/, 'write'],
  [/^(ls|find|stat|du|file|tree|readlink|realpath|zcat)$/, 'read'],
];
const SENDS =
  /\s(-[a-zA-Z]*[dFT]\b|--(data|form|json|upload-file|post-|body-)|(-X|--request|--method)(?![\s=]*(GET|HEAD)))/;
const SAVES = /\s(-[a-zA-Z]*[oO]|--output|--remote-name)(?![\s=]*(-|\/dev\/null|\/tmp\/\S+)(\s|$))(\s|=|$)/;
/** A command and an option whose value is the next word. */
const TAKES_A_VALUE =
  /^((head|tail) -[cn]|cut -[bcdf]|(sort|join|column) -[kst]|paste -d|awk -[Fv]|e?grep -[ABCm]|jq --arg.*)$/;
const CLOCK_OR_CHANCE =
  /random|\b(date|shuf|uuidgen|mktemp|s?rand|systime|now|SECONDS|EPOCH\w+|BASHPID)\b|\$\$|\)T| -R/i;

/** A command whose whole work is known, so that using it is less than L4. */
export function isCommonTool(name: string): boolean {
  return HARMLESS.has(name) || FILTERS.has(name) || effectOf(RULES, name) !== undefined;
}

export function readShell(root: SyntaxNode, analysis: Analysis): void {
  // Any bare word could be a pattern that lists the folder.
  analysis.opaque = true;
  analysis.volatile = CLOCK_OR_CHANCE.test(root.text);
  const functions = new Set(root.descendantsOfType('function_definition').map((node) => node.firstNamedChild?.text));
  for (const node of root.descendantsOfType(['command', 'file_redirect', 'word', 'string_content', 'raw_string'])) {
    if (node.type === 'file_redirect') readRedirect(node, analysis);
    else if (node.type !== 'command') analysis.hosts.push(...hostsIn(unquoted(node)));
    else if (!functions.has(node.childForFieldName('name')?.text)) readCommand(node, analysis);
  }
}

function readRedirect(node: SyntaxNode, analysis: Analysis): void {
  const target = node.childForFieldName('destination');
  const operator = node.children.find(({ isNamed }) => !isNamed)?.text ?? '';
  if (!target || target.type === 'process_substitution' || /^[<>]&/.test(operator)) return;
  const path = unquoted(target);
  const kind = /^\/dev\/(tcp|udp)\//.test(path) ? 'network' : operator.includes('>') ? 'write' : 'read';
  addEffect(analysis, kind, `${operator} ${path}`, node, path);
}

function readCommand(node: SyntaxNode, analysis: Analysis): void {
  const written = node.childForFieldName('name');
  const name = written ? unquoted(written).replace(/^(\/usr)?\/bin\//, '') : ':';
  if (HARMLESS.has(name)) return;
  const words = node.childrenForFieldName('argument').map(unquoted);
  const add = (kind: EffectKind, path?: string) => addEffect(analysis, kind, name, node, path);
  const programs = FILTERS.get(name);
  if (programs !== undefined) {
    const inPlace = name === 'sed' && words.some((word) => /^(-i|--in-place)/.test(word));
    for (const path of operandsOf(name, words).slice(programs)) add(inPlace ? 'write' : 'read', path);
    return;
  }
  const kind = effectOf(RULES, name) ?? 'process';
  const line = ` ${words.join(' ')}`;
  if (kind === 'write') for (const path of operandsOf(name, words)) add(kind, path);
  else add(kind === 'get' && SENDS.test(line) ? 'network' : kind);
  if (kind === 'get' && (name === 'curl' ? SAVES.test(line) : !/O ?-(\s|$)/.test(line))) add('write');
  if (name === 'find' && /\s-(exec|ok)/.test(line)) add('process');
}

function operandsOf(command: string, words: string[]): string[] {
  const isValue = (index: number) =>
    TAKES_A_VALUE.test(`${command} ${words[index - 1]}`) || /^--arg(json)?$/.test(words[index - 2] ?? '');
  return words.filter((word, index) => !word.startsWith('-') && !isValue(index));
}

function unquoted({ text }: SyntaxNode): string {
  return text.replace(/^["']|["']$/g, '');
}
