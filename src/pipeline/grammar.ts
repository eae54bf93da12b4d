import { readFileSync } from 'node:fs';
import { VERSION } from '../kernel/version.ts';
import { assetPath } from '../util/assets.ts';
import { codeIn } from '../util/markdown.ts';
import { INTENTS } from './intents.ts';
import { LEVELS } from './levels.ts';
import { RUNNABLE_LANGUAGES } from './syntax/ast.ts';
import { TYPE_NAMES } from './types.ts';

/** `syntax_summary` is in EBNF. */
export function grammarSummary() {
  return {
    version: VERSION,
    syntax_summary: blockOf('pipeline-grammar.md'),
    languages: [...RUNNABLE_LANGUAGES],
    safety_levels: LEVELS.map(({ label }) => label),
    types: TYPE_NAMES,
  };
}

/** What teaches a model the language. */
export function languagePrompt(): string {
  const byLevel = LEVELS.map(({ tags }, level) => {
    const names = INTENTS.filter((intent) => intent.level === level).map(({ name }) => name);
    return `${tags[0]}: ${names.join(' ')}`;
  });
  return `${blockOf('pipeline-prompt.md')}\nThe std intents, by their default safety:\n${byLevel.join('\n')}\n`;
}

/** The build copies these pages from docs/. */
function blockOf(page: string): string {
  return codeIn(readFileSync(assetPath(page), 'utf8'));
}
