import type { SyntaxNode } from '../../languages/syntax.ts';
import type { Level } from '../levels.ts';

export const EFFECTS = {
  read: { level: 1, words: 'reads files' },
  get: { level: 1, words: 'fetches over HTTP' },
  model: { level: 1, words: 'uses the network to ask a model' },
  write: { level: 2, words: 'writes files' },
  network: { level: 3, words: 'uses the network for more than HTTP GET' },
  process: { level: 4, words: 'starts processes' },
} satisfies Record<string, { level: Level; words: string }>;

export type EffectKind = keyof typeof EFFECTS;

/** A place in a body. Both count from 0. */
export interface Point {
  row: number;
  column: number;
}

export interface Effect extends Point {
  kind: EffectKind;
  /** The call, import or command that has it. */
  by: string;
  /** The file, where the code spells it out. */
  path?: string;
}

/** What a body's syntax tree shows. It informs and gates; what holds a guest back is the sandbox. */
export interface Analysis {
  effects: Effect[];
  /** Those that its strings name. */
  hosts: string[];
  /** Two runs on the same inputs may differ: it reads a clock or randomness, or there is no telling. */
  volatile: boolean;
  /** The modules that it imports, less those known to reach no clock, randomness or file. */
  imports: string[];
  /** It may touch files in ways that `effects` does not list. */
  opaque: boolean;
  /** JavaScript that needs more of Node than a bare context has. */
  needsNode: boolean;
  syntaxError?: Point;
}

/** The first rule that matches a name gives its effect. */
export type Rules = [name: RegExp, kind: EffectKind][];

const SCRATCH_PATH = /^\/(tmp\/|dev\/(null|std(in|out|err))$)/;
const URL_HOST = /\b(?:https?|wss?):\/\/(?:[^\s/@"']{0,200}@)?([a-z0-9.-]{1,253})/gi;
const BARE_HOST = /^(?=.{4,253}$)(?:[a-z0-9-]+\.)+[a-z]{2,}(?=(:\d+)?(\/|$))/i;

export function emptyAnalysis(): Analysis {
  return { effects: [], hosts: [], imports: [], volatile: false, opaque: false, needsNode: false };
}

export function effectOf(rules: Rules, name: string): EffectKind | undefined {
  return rules.find(([pattern]) => pattern.test(name))?.[1];
}

export function addEffect(analysis: Analysis, kind: EffectKind, by: string, node: SyntaxNode, path?: string): void {
  if (touchesFiles(kind) && path !== undefined && SCRATCH_PATH.test(path)) return;
  analysis.effects.push({ kind, by, ...node.startPosition, ...(path === undefined ? {} : { path }) });
}

export function markUnknowable(analysis: Analysis): void {
  analysis.opaque = true;
  analysis.volatile = true;
}

export function addImport(analysis: Analysis, name: string): void {
  analysis.opaque = true;
  analysis.imports.push(name);
}

export function touchesFiles(kind: EffectKind): boolean {
  return kind === 'read' || kind === 'write';
}

export function usesNetwork(kind: EffectKind): boolean {
  return kind === 'get' || kind === 'network';
}

/** The hosts of the URLs in a text, or the text itself if it is a host's name. */
export function hostsIn(text: string): string[] {
  const bare = BARE_HOST.exec(text)?.[0];
  const hosts = bare ? [bare] : [...text.matchAll(URL_HOST)].map(([, host = '']) => host);
  return [...new Set(hosts.map((host) => host.toLowerCase()))];
}

/** The effect that needs the highest level, if that is above `level`. */
export function excessOver(level: Level, { effects }: Analysis): Effect | undefined {
  const highest = effects.reduce((most, { kind }) => Math.max(most, EFFECTS[kind].level), 0);
  return highest > level ? effects.find(({ kind }) => EFFECTS[kind].level === highest) : undefined;
}

export function describeEffect({ kind, by }: Effect): string {
  return `${EFFECTS[kind].words} (${by})`;
}
