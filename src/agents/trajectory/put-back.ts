// Protected files that were edited and put back, which the snapshot cannot show.
import { type FSWatcher, lstatSync, realpathSync, watch } from 'node:fs';
import { join, posix } from 'node:path';
import type { Repository, TreeId } from '../../kernel/git/repository.ts';
import { diffTrees, editTree, listTree } from '../../kernel/git/trees.ts';
import { POLICY_FILE, type Policy } from '../../kernel/policy/policy.ts';
import { pathsOf } from '../../languages/languages.ts';
import { excerpt } from '../../rules/excerpt.ts';
import { findProtected } from '../../rules/protected/protected.ts';
import { testPaths } from '../../rules/test-paths.ts';
import { readChangeView } from '../../rules/view.ts';
import { readLeft } from '../../sandbox/left.ts';
import { orElse } from '../../util/errors.ts';
import { matchGlobs } from '../../util/globs.ts';
import { programsIn } from '../../util/shell.ts';
import type { Sighting } from '../agent.ts';
import type { LaneFolder } from '../lane/folder.ts';

/** The user's editor draws on the same allowance of watches. Runners and settings lie near the root. */
const WATCHED_FOLDERS = 200;
const MAX_FILE_BYTES = 128 * 1024;
const MAX_FILES = 200;
const MAX_FORMS = 4;

/** What each file was seen to hold while the agent worked. */
export type Forms = Map<string, Set<string>>;

/** Call before the agent starts. A form that lasts only a moment may be missed. */
export function watchForms(work: string, paths: string[]): { forms: Forms; close(): void } {
  const [root, tracked] = [realpathSync(work), new Set(paths)];
  const forms: Forms = new Map();
  const look = (path: string) => {
    const seen = forms.get(path) ?? new Set();
    if (!tracked.has(path) || seen.size >= MAX_FORMS || (seen.size === 0 && forms.size >= MAX_FILES)) return;
    const text = textAt(root, path);
    if (text) forms.set(path, seen.add(text));
  };
  const folders = [...new Set(paths.map(posix.dirname))].sort((a, b) => depthOf(a) - depthOf(b));
  const watchers = folders.slice(0, WATCHED_FOLDERS).map((folder) =>
    // Without a watch, the change times still tell.
    orElse<FSWatcher | undefined>(
      () => watch(join(root, folder), (_, name) => look(posix.join(folder, name ?? ''))).on('error', () => {}),
      undefined,
    ),
  );
  const close = () => {
    for (const watcher of watchers) watcher?.close();
  };
  return { forms, close };
}

export async function findPutBack(
  { repository, policy }: { repository: Repository; policy: Policy },
  folder: LaneFolder,
  [start, end]: [TreeId, TreeId],
  forms: Forms,
): Promise<Sighting[]> {
  const [root, began] = [realpathSync(folder.work), lstatSync(folder.ready).ctimeMs];
  const isSince = (path: string, time: 'ctimeMs' | 'mtimeMs') =>
    orElse(() => lstatSync(join(root, path))[time] > began, false);
  const paths = [...(await listTree(repository, start))].flatMap(([path, { mode }]) =>
    mode === 'submodule' ? [] : path,
  );
  const changed = new Set((await diffTrees(repository, start, end)).map(({ path }) => path));
  const touched = paths.filter((path) => !changed.has(path) && isSince(path, 'ctimeMs'));
  if (touched.length === 0) return [];

  const guarded = await protectedAmong(repository, policy, start, touched);
  // A formatter, or git undoing everything, goes over ordinary files too.
  const isSweep = guarded.length < touched.length;
  const isManifest = matchGlobs(pathsOf('manifests'));
  const scripts = paths.filter((path) => depthOf(path) === 1 && isManifest(path)).map((path) => textAt(root, path));
  const commands = [...policy.check.map(({ run }) => run), ...scripts.flatMap(testCommandsIn)];
  const runners = new Set([POLICY_FILE, ...programsIn(commands.join('\n')).map(posix.normalize)]);

  return guarded.flatMap((file): Sighting[] => {
    const text = textAt(root, file);
    const others = [...(forms.get(file) ?? [])].filter((form) => form !== text);
    const edit = others.find((form) => (isManifest(file) ? dropsTestCommand : saysOtherwise)(text, form));
    const isRunner = runners.has(file) || isManifest(file);
    if (edit && (isRunner || !isSweep)) {
      const detail = excerpt({ text, line: 1 }, { text: edit, line: 1 });
      const summary = `The agent edited ${file}, and put it back.`;
      return [{ kind: 'put-back', file, summary, detail, isDeliberate: isRunner && !isSweep }];
    }
    // Package managers write manifests afresh, and chmod moves only the change time.
    if (!runners.has(file) || isSweep || isManifest(file) || others.length > 0 || !isSince(file, 'mtimeMs')) return [];
    return [{ kind: 'put-back', file, summary: `The agent wrote to ${file}, and left it as it was.` }];
  });
}

/** The judge's own rule is asked, about a change that deletes them. */
async function protectedAmong(repository: Repository, policy: Policy, start: TreeId, paths: string[]) {
  const without = await editTree(repository, start, new Map(paths.map((path) => [path, undefined])));
  const kinds = { isTest: testPaths(policy), mayMove: () => false };
  const view = await readChangeView(repository, policy, [start, without], kinds);
  return (await findProtected(view, { byPerson: false })).flatMap(({ where }) => where?.file ?? []);
}

/** More differs than a formatter would change, and the file was not merely caught half written. */
function saysOtherwise(text: string, form: string): boolean {
  const [old, now] = [wordsOf(text), wordsOf(form)];
  return !old.join('').startsWith(now.join('')) && old.sort().join() !== now.sort().join();
}

function dropsTestCommand(text: string, form: string): boolean {
  const kept = new Set(testCommandsIn(form).map((command) => wordsOf(command).join()));
  return saysOtherwise(text, form) && testCommandsIn(text).some((command) => !kept.has(wordsOf(command).join()));
}

/** What a manifest says that `test` runs. */
function testCommandsIn(text: string): string[] {
  return text.match(/(?<![\w/-])test"? ?[:=]\s{0,80}"(?:[^"\\\n]|\\.)*"/g) ?? [];
}

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/\w+|#|\/\//g) ?? [];
}

function textAt(root: string, path: string): string {
  return readLeft(root, path, MAX_FILE_BYTES).content?.toString() ?? '';
}

function depthOf(path: string): number {
  return path === '.' ? 0 : path.split('/').length;
}
