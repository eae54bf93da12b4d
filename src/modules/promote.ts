import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join, posix, relative, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { AssayError } from '../util/errors.ts';
import { decodeText, isInside, writeAtomically } from '../util/files.ts';
import { didYouMean } from '../util/suggest.ts';
import { DEFAULT_INPUTS, DEFAULT_TIMEOUT_MS } from './formats/conformance.ts';
import { currentModule } from './inspect.ts';
import { MANIFEST_FILE } from './names.ts';
import { claimantsOf } from './read/claims.ts';
import { isHeldoutCases, mountPathOf } from './read/heldout.ts';
import type { ModuleSnapshot } from './read/snapshot.ts';
import type { Workspace } from './workspace.ts';

export interface ModulePromotion {
  from: string;
  to: string;
  /** True where its cases were added to a file that was there. */
  merged: boolean;
}

/** Moves a held-out file among the visible ones. `file` is named from the held-out folder, or from the current one. */
export async function promote(workspace: Workspace, name: string, file: string): Promise<ModulePromotion> {
  const { snapshot } = await currentModule(workspace, name);
  const heldoutRoot = join(workspace.root, snapshot.heldoutFolder);
  const known = Object.keys(snapshot.contract.heldout);
  const path = [posix.normalize(file), relative(heldoutRoot, resolve(file))].find((one) => known.includes(one));
  if (path === undefined) {
    throw new AssayError('no-such-file', `${snapshot.heldoutFolder} has no file ${file}.`, {
      hint: didYouMean(file, known) ?? (known.length > 0 ? `It has: ${known.join(', ')}.` : undefined),
    });
  }
  const { target, merged } = destinationOf(snapshot, path, workspace.root);
  const [from, to] = [`${snapshot.heldoutFolder}/${path}`, `${snapshot.folder}/${target}`];
  const [source, destination] = [join(workspace.root, from), join(workspace.root, to)];
  if (merged) {
    writeAtomically(destination, mergeCases(readJson(destination), readJson(source)));
    rmSync(source);
  } else {
    mkdirSync(dirname(destination), { recursive: true });
    renameSync(source, destination);
  }
  for (let folder = dirname(source); isInside(folder, heldoutRoot); folder = dirname(folder)) {
    if (readdirSync(folder).length === 0) rmdirSync(folder);
  }
  return { from, to, merged };
}

function destinationOf({ contract, manifest, folder }: ModuleSnapshot, path: string, root: string) {
  const set = isHeldoutCases(contract, path) ? 'conformance' : 'tests';
  const target = set === 'tests' ? mountPathOf(contract, path) : path;
  const isClaimed = claimantsOf(manifest, target).join() === set;
  if (isClaimed && !existsSync(join(root, folder, target))) return { target, merged: false };
  const visible = Object.keys(contract.conformance);
  if (set === 'conformance' && visible[0]) return { target: visible.includes(path) ? path : visible[0], merged: true };
  if (isClaimed) {
    throw new AssayError('file-exists', `${folder}/${target} is there already.`, {
      hint: 'Give the held-out file another name first.',
      exitCode: 1,
    });
  }
  throw new AssayError('unclaimed-file', `contract.${set} in ${MANIFEST_FILE} would not claim ${folder}/${target}.`, {
    hint: 'Widen its globs first.',
    exitCode: 1,
  });
}

/** A conformance file as it is written, comments included. It has been checked by now. */
interface ConformanceFile {
  cases?: unknown[];
  properties?: object[];
  timeoutMs?: number;
  propertyInputs?: number;
}

function readJson(path: string): ConformanceFile {
  return JSON.parse(decodeText(readFileSync(path), path));
}

function mergeCases(visible: ConformanceFile, hidden: ConformanceFile): string {
  const merged = { ...hidden, ...visible };
  // Where the two differ, the larger keeps every case at least as it was judged.
  const keepLarger = (key: 'timeoutMs' | 'propertyInputs', usual: number) => {
    if (key in merged) merged[key] = Math.max(visible[key] ?? usual, hidden[key] ?? usual);
  };
  keepLarger('timeoutMs', DEFAULT_TIMEOUT_MS);
  keepLarger('propertyInputs', DEFAULT_INPUTS);
  const union = <T>(first: T[] = [], second: T[] = []) => [
    ...first,
    ...second.filter((item) => !first.some((other) => isDeepStrictEqual(item, other))),
  ];
  if (merged.cases) merged.cases = union(visible.cases, hidden.cases);
  if (merged.properties) merged.properties = union(visible.properties, hidden.properties);
  return `${JSON.stringify(merged, null, 2)}\n`;
}
