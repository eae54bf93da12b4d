import { remembered } from '../../util/collections.ts';
import { decodeText } from '../../util/files.ts';
import { matchGlobs, type PathTest } from '../../util/globs.ts';
import { locateKey } from '../../util/toml.ts';
import type { SourceFile } from '../formats/json.ts';
import type { Manifest } from '../formats/manifest.ts';
import { MANIFEST_FILE } from '../names.ts';
import { type ModuleReason, moduleReason } from '../reason.ts';

const CONTRACT_SETS = ['interface', 'tests', 'conformance', 'toolchain'] as const;
const SETS = [...CONTRACT_SETS, 'prose', 'impl'] as const;

export type SetName = (typeof SETS)[number];

// Modules mostly repeat the same few globs, and compiling one costs more than all its matches.
const compiled = new Map<string, PathTest>();

function matches(glob: string, path: string): boolean {
  const test = remembered(compiled, glob, () => matchGlobs([glob]));
  return test(path);
}

export function globsOf({ contract, prose, impl }: Manifest, set: SetName): string[] {
  if (set === 'impl') return impl.toolchain ? [...impl.files, impl.toolchain] : impl.files;
  return set === 'prose' ? prose.files : contract[set];
}

/** The sets whose globs match a path. module.toml is in none. */
export function claimantsOf(manifest: Manifest, path: string): SetName[] {
  if (path === MANIFEST_FILE) return [];
  return SETS.filter((set) => globsOf(manifest, set).some((glob) => matches(glob, path)));
}

export function isImplementation(manifest: Manifest, path: string): boolean {
  return claimantsOf(manifest, path).join() === 'impl';
}

export function implToolchainPath({ impl }: Manifest): string | undefined {
  return impl.toolchain?.replace(/^\.\//, '');
}

export interface Claims {
  sets: Record<SetName, string[]>;
  /** True where no file but the toolchain is an implementation's. */
  unbuilt: boolean;
  faults: ModuleReason[];
}

/** Gives each file to its one set. A file that no id covered, or that two did, could change a verdict unseen. */
export function claimFiles(manifest: Manifest, source: SourceFile, folder: string, paths: string[]): Claims {
  const sets: Claims['sets'] = { interface: [], tests: [], conformance: [], toolchain: [], prose: [], impl: [] };
  const files = paths.filter((path) => path !== MANIFEST_FILE).sort();
  const strays: ModuleReason[] = [];
  for (const path of files) {
    const claimants = claimantsOf(manifest, path);
    const [set] = claimants;
    if (set && claimants.length === 1) sets[set].push(path);
    else strays.push(strayFault(`${folder}/${path}`, claimants));
  }
  const unbuilt = sets.impl.every((path) => path === implToolchainPath(manifest));
  const barren = SETS.filter((set) => set !== 'impl' || !unbuilt).flatMap((set) =>
    globsOf(manifest, set)
      .filter((glob) => !files.some((path) => matches(glob, path)))
      .map((glob) => barrenFault(source, set, glob, glob === manifest.impl.toolchain)),
  );
  return { sets, unbuilt, faults: [...barren, ...strays] };
}

function strayFault(file: string, claimants: SetName[]): ModuleReason {
  const [code, what, hint] =
    claimants.length === 0
      ? ['unclaimed-file', `no set in ${MANIFEST_FILE}`, 'Add it to a set, delete it, or have git ignore it.']
      : ['claimed-twice', claimants.join(' and '), `Narrow the globs in ${MANIFEST_FILE}, so that one set has it.`];
  return moduleReason(code, `${file} is claimed by ${what}.`, { where: { file }, hint });
}

function barrenFault({ file, bytes }: SourceFile, set: SetName, glob: string, isToolchain: boolean): ModuleReason {
  const key = set === 'prose' || set === 'impl' ? [set, isToolchain ? 'toolchain' : 'files'] : ['contract', set];
  return moduleReason('empty-glob', `${file}: "${glob}" in ${key.join('.')} matches no file.`, {
    at: locateKey(decodeText(bytes, file), file, key),
  });
}
