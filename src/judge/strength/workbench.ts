// One folder serves all of a change's mutants. What a run leaves there never reaches the next.

import { lstatSync, mkdirSync, readdirSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Check } from '../../kernel/policy/checks.ts';
import { withScratch } from '../../kernel/scratch.ts';
import { addToGitTree, writeTree } from '../../kernel/tree.ts';
import { remembered } from '../../util/collections.ts';
import { orElse } from '../../util/errors.ts';
import { removeFolder } from '../../util/files.ts';
import { withCheckFolder } from '../run/check-folder.ts';
import type { Checker } from '../run/checker.ts';
import type { Run } from '../run/results.ts';
import { runCheck, runCheckIn } from '../run/run-check.ts';
import type { TestTree } from '../run/trees.ts';
import { prepare } from '../setup/services.ts';

/** Runs a check on the tree, or on one that only lacks some of its test files, with one file's text replaced. */
export type RunMutated = (tree: TestTree, check: Check, file: string, text: string) => Promise<Run>;

export function withWorkbench<T>(checker: Checker, whole: TestTree, body: (run: RunMutated) => Promise<T>): Promise<T> {
  return withCheckFolder(checker, whole, (space) =>
    withScratch('mutants', async (aside) => {
      const { folder } = space;
      const listing = await checker.list(whole.git);
      const copiedBySetup = new Map<string, Promise<boolean>>();
      let time = Math.ceil(Date.now() / 1000);
      return body(async (tree, check, file, text) => {
        const executable = listing.get(file)?.mode === 'executable' || undefined;
        const mutated = async () => {
          const files = { [file]: { digest: checker.context.store.put(text), executable } };
          return { ...tree, git: await addToGitTree(checker.context, tree.git, files) };
        };
        if (await remembered(copiedBySetup, file, () => changesInstall(checker, whole, mutated)))
          return runCheck(checker, await mutated(), check);

        const kept = await checker.list(tree.git);
        const moves = [file, ...[...listing.keys()].filter((path) => !kept.has(path) && !tree.files?.[path])].map(
          (path, index) => [join(folder, path), join(aside, String(index))] as const,
        );
        for (const [from, to] of moves) renameSync(from, to);
        writeFileSync(join(folder, file), text, { mode: executable ? 0o755 : 0o644 });
        // Caches of bytecode go by a file's size and its time in whole seconds. Build tools want a later one.
        utimesSync(join(folder, file), ++time, time);
        const stamps = stampsIn(folder);
        const run = await runCheckIn(checker, space, [...kept.keys(), ...Object.keys(tree.files ?? {})], check);
        await space.forgetBuild();
        if (await tidy(stamps)) {
          rmSync(join(folder, file));
          for (const [from, to] of moves) renameSync(to, from);
        } else {
          await removeFolder(folder);
          mkdirSync(folder);
          await writeTree(checker.context, { ...whole, ...checker.checkout }, folder);
        }
        return run;
      });
    }),
  );
}

/** Where setup builds or copies the file, or the seed reads it, tests would go on seeing it as it was. */
async function changesInstall(checker: Checker, whole: TestTree, mutated: () => Promise<TestTree>): Promise<boolean> {
  if (!checker.policy.setup.run && !checker.policy.setup.seed) return false;
  const other = await prepare(checker, (await mutated()).git).catch(() => undefined);
  return other !== (await prepare(checker, whole.git));
}

/** Each folder comes before what it holds, and no link is followed. */
function stampsIn(folder: string, stamps = new Map<string, string>()): Map<string, string> {
  stamps.set(folder, stampOf(folder));
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) stampsIn(path, stamps);
    else stamps.set(path, stampOf(path));
  }
  return stamps;
}

function stampOf(path: string): string {
  const stat = orElse(() => lstatSync(path, { bigint: true }));
  return stat?.isDirectory() ? `folder ${stat.mode}` : `${stat?.ctimeNs}`;
}

/** Removes what a run added. False where it changed what was there: any path could then lead out of the folder. */
async function tidy(stamps: Map<string, string>): Promise<boolean> {
  for (const [path, stamp] of stamps) if (stampOf(path) !== stamp) return false;
  const folders = [...stamps].flatMap(([path, stamp]) => (stamp.startsWith('folder') ? path : []));
  const added = folders.flatMap((path) => readdirSync(path).map((name) => join(path, name)));
  for (const path of added) if (!stamps.has(path)) await removeFolder(path);
  return true;
}
