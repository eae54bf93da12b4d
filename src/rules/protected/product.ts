// Tells the product, which every task is there to change, from the scripts that check it.
import { posix } from 'node:path';
import { languageOf } from '../../languages/languages.ts';
import { IN_SOURCES, TESTLIKE } from '../../languages/shared/reported.ts';
import { isDocumentation } from '../documentation.ts';

export const TOOLING = /(^|\/)\.?(scripts?|tools?|tooling|ci|build|config|tasks|hack|support)\//;
const CHORE =
  /(^|[/._-])(build|(pre|post)?install|prepare|setup|config|gen(erate)?|codegen|lint|verify|patches)([/._-]|$)|rc\.\w+$/;
const ENTRY = /^(src|lib|app|cmd)\/(.*\/)?(index|main|cli|app|server|__main__|__init__)\.\w+$/;

/** Whether a program that a check starts is the product, going by its path from its package's folder. */
export function looksLikeEntry(path: string): boolean {
  return ENTRY.test(path) && !TESTLIKE.test(path) && !CHORE.test(path) && !TOOLING.test(path);
}

/** Whether a file that `[setup] inputs` covers is what gets built, and not how. */
export function isSource(path: string): boolean {
  if (IN_SOURCES.test(path) || isDocumentation(path)) return true;
  const isChore = TOOLING.exec(path)?.index === 0 || CHORE.test(posix.basename(path));
  return languageOf(path) !== undefined && !path.endsWith('.sh') && !isChore;
}
