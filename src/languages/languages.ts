// What the rest of Assay asks of the list.
import { posix } from 'node:path';
import type { Language, LanguageSyntax } from './language.ts';
import * as list from './list.ts';

type Each<T> = T extends (infer Element)[] ? Element : NonNullable<T>;

const LANGUAGES = Object.values<Language>(list).sort((a, b) => (a.rank ?? 99) - (b.rank ?? 99));
const BY_ENDING = new Map(LANGUAGES.flatMap((language) => language.endings.map((ending) => [ending, language])));

/** One fact of each language that has it. Lists are joined. */
export function allOf<T>(pick: (language: Language) => T) {
  return LANGUAGES.flatMap((language) => pick(language) ?? []) as Each<T>[];
}

/** Matches what any language's pattern matches, or `common`, whose flags it takes. */
export function anyOf(pick: (language: Language) => RegExp | undefined, common = /(?!)/): RegExp {
  return new RegExp([common, ...allOf(pick)].map(({ source }) => source).join('|'), common.flags);
}

/** All languages' paths of one kind, as globs from the root. */
export function pathsOf(kind: 'manifests' | 'installed' | 'settings' | 'loaded' | 'tests' | 'habits'): string[] {
  return allOf((language) => language[kind]).map((glob) => (glob.startsWith('/') ? glob.slice(1) : `**/${glob}`));
}

export function variablesFor(place: 'checks' | 'modules'): Record<string, string> {
  return Object.assign({}, ...allOf(({ toolchain }) => toolchain?.env?.[place]));
}

export function languageOf(path: string): Language | undefined {
  return BY_ENDING.get(posix.extname(path).slice(1));
}

export function isNamedByBuild(path: string): boolean {
  return languageOf(path)?.namedByBuild?.test(path) ?? false;
}

export function listsTests(path: string): boolean {
  return LANGUAGES.some((language) => language.listsTests?.test(path));
}

export function syntaxOf(path: string): (LanguageSyntax & { grammar: string }) | undefined {
  const ending = posix.extname(path);
  return allOf(({ syntax }) => (syntax?.grammars[ending] ? { ...syntax, grammar: syntax.grammars[ending] } : []))[0];
}
