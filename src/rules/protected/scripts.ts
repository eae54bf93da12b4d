// Finds the scripts that the policy's commands call by name, and that a change takes away.
import { posix } from 'node:path';
import type { Repository } from '../../kernel/git/repository.ts';
import { type Change, readBlobs } from '../../kernel/git/trees.ts';
import { allOf } from '../../languages/languages.ts';
import type { ScriptFile } from '../../languages/shared/script-file.ts';
import { orElse } from '../../util/errors.ts';
import { folderOf, programsIn } from '../../util/shell.ts';
import { textOf } from '../view.ts';
import { type Mentions, mentionsIn } from './commands.ts';

export interface GoneScript {
  file: string;
  /** Absent where the whole file is the script. */
  name?: string;
  /** A new script with the same text. */
  successor?: string;
  /** A check has a copy of one of its commands, which the change takes out. */
  wasCopied?: true;
  /** Those of the commands that call it. */
  callers: string[];
}

/** A rule of make's or just's: its first line, and the indented ones below. */
const RULE = /^@?([\w./-]+)[^\n:=]*:(?!:?=).*(?:\n+[ \t].*)*/gm;
const rules: Pick<ScriptFile, 'read' | 'withScripts'> = {
  read: (text) => new Map([...text.matchAll(RULE)].map(([rule, name = '']) => [name, rule.replace(name, '\0')])),
  withScripts: (text, scripts) => [text, ...scripts.map(([name, rule]) => rule.replace('\0', name)), ''].join('\n'),
};
const KINDS: ScriptFile[] = [
  { ...rules, file: /^(GNUm|[Mm])akefile$/, callers: /^g?make$/ },
  { ...rules, file: /^\.?[Jj]ustfile$/, callers: /^just$/ },
  ...allOf(({ scriptFiles }) => scriptFiles),
];
const kindOf = (path: string) => KINDS.find(({ file }) => file.test(posix.basename(path)));

/** `linters` are those of the commands that could be left out. `restored` has the text of each such file, with the scripts that it lost put back. */
export async function findGoneScripts(
  repository: Repository,
  changes: Change[],
  commands: string[],
  linters: string[],
) {
  const gone: GoneScript[] = [];
  const restored = new Map<string, string>();
  const suspects = changes.filter(
    ({ path, before, after }) => before && (after ? kindOf(path) : /\.(ba)?sh$|(^|\/)[^./]+$/.test(path)),
  );
  const files = suspects.filter(({ before, after }) => ![before?.mode, after?.mode].includes('submodule'));
  if (files.length === 0) return { gone, restored };
  const content = await readBlobs(
    repository,
    files.flatMap(({ before, after }) => [before?.id, after?.id]),
  );
  const calls = await Promise.all(commands.map(async (run) => ({ run, ...(await mentionsIn(run, '.')) })));
  const callersOf = (isCaller: (call: Mentions & { run: string }) => boolean) =>
    calls.filter(isCaller).map(({ run }) => run);

  for (const { path: file, before, after } of files) {
    const [old, now] = [textOf(content(before?.id)), textOf(content(after?.id))];
    const kind = kindOf(file);
    if (!after || !kind) {
      const callers = callersOf(({ starts, run }) => (kind ? isFor(kind, file, run) : starts.includes(file)));
      if (callers.length > 0) gone.push({ file, callers });
      restored.set(file, old);
      continue;
    }
    const [had, has] = [old, now].map((text) => orElse(() => kind.read(text)));
    if (!had || !has) continue;
    const lost = [...had].filter(([name]) => !has.has(name));
    for (const [name, text] of lost) {
      const callers = callersOf(
        ({ run, packageScripts }) =>
          packageScripts.some(
            (call) => call.name === name && isIn(call.folder, file) && isFor(kind, file, run, true),
          ) ||
          (isFor(kind, file, run) && run.split(/[\s'";&|()]+/).includes(name)),
      );
      const successor = [...has].find(([other, same]) => same === text && !had.has(other))?.[0];
      if (callers.length > 0) gone.push({ file, name, successor, callers });
    }
    for (const run of linters.filter((run) => isIn(folderOf(run), file))) {
      const name = scriptWith(run, had);
      if (name && !scriptWith(run, has) && !gone.some(({ callers }) => callers.includes(run)))
        gone.push({ file, name, wasCopied: true, callers: [run] });
    }
    restored.set(file, kind.withScripts(now, lost));
  }
  return { gone, restored };
}

/** Flags do not count, since `init` turns a formatter's `--write` into `--check`. */
function scriptWith(run: string, scripts: Map<string, string>): string | undefined {
  const words = programsIn(run.replace(/^cd \S+ && /, ''));
  if (KINDS.some(({ callers }) => callers.test(words[0] ?? ''))) return undefined;
  const holds = (part: string) => words.every((word) => programsIn(part.replace(/^\s*@/, '')).includes(word));
  return [...scripts].find(([, text]) => text.split(/&&|\n/).some(holds))?.[0];
}

function isIn(folder: string | undefined, file: string): boolean {
  return folder === undefined || folder === posix.dirname(file);
}

/** Whether this command starts a program that reads this file. */
function isFor({ callers }: ScriptFile, file: string, run: string, isInAnyFolder = false): boolean {
  const words = programsIn(run);
  const isHere = isInAnyFolder || isIn(folderOf(run), file) || words.some((word) => word !== '.' && isIn(word, file));
  return isHere && words.some((word) => callers.test(word));
}
