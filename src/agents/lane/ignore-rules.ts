import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import type { Repository } from '../../kernel/git/repository.ts';
import { allOf } from '../../languages/languages.ts';
import { readLeft } from '../../sandbox/left.ts';
import { orElse } from '../../util/errors.ts';

// What tools leave behind, and people often ignore only in their own global settings.
const ALWAYS = [...allOf(({ clutter }) => clutter), '.DS_Store'];
const MAX_RULES_BYTES = 2 ** 20;
/** The time to match a rule grows by a power of this number, and an agent may have written the rule. */
const MAX_WILDCARDS = 4;

/** A folder's path ends with a slash. */
export type IsIgnored = (path: string) => boolean;

/** The rules that `git add` would follow in this folder. What they leave out is neither judged nor landed. */
export async function ignoreRulesOf(repository: Repository, root: string): Promise<IsIgnored> {
  const [own, ignoresCase] = await Promise.all([
    ownIgnoreRules(repository),
    repository.setting('core.ignoreCase', 'bool'),
  ]);
  const rulesIn = (...files: (Buffer | undefined)[]) =>
    ignore({ ignorecase: ignoresCase === 'true', allowRelativePaths: true }).add(
      files
        .flatMap((file) => new TextDecoder().decode(file).split(/\r?\n/))
        .filter((rule) => (rule.match(/\*+/g)?.length ?? 0) <= MAX_WILDCARDS),
    );
  const fallback = rulesIn(...own).add(ALWAYS);
  const byFolder = new Map<string, Ignore | undefined>();
  const rulesOf = (folder: string) => {
    if (!byFolder.has(folder)) {
      const file = readLeft(root, join(folder, '.gitignore'), MAX_RULES_BYTES).content;
      byFolder.set(folder, file && rulesIn(file));
    }
    return byFolder.get(folder);
  };

  return (path) => {
    // The nearest file with a rule for the path decides.
    for (let folder = path; folder !== '.'; ) {
      folder = dirname(folder);
      const result = rulesOf(folder)?.test(folder === '.' ? path : path.slice(folder.length + 1));
      if (result?.ignored || result?.unignored) return result.ignored;
    }
    return fallback.ignores(path);
  };
}

/** The user's global file and the clone's own, which no tree holds. */
export async function ownIgnoreRules(repository: Repository): Promise<(Buffer | undefined)[]> {
  const named = await repository.setting('core.excludesFile', 'path');
  const global = named ?? join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git/ignore');
  const paths = [global && resolve(repository.root, global), join(repository.gitDir, 'info/exclude')];
  return paths.filter(Boolean).map(readIfAble);
}

/** Git too goes on without a file of rules that it cannot read. */
function readIfAble(path: string): Buffer | undefined {
  return orElse(() => readFileSync(path));
}
