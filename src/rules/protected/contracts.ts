import { posix } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { matchGlobs, type PathTest } from '../../util/globs.ts';
import { type ChangeView, readTexts } from '../view.ts';

/** The files that the base's modules list under `[contract]`, and the scenarios beside a wiring. */
export async function contractPaths({ repository, before, changes }: ChangeView): Promise<PathTest> {
  const folderOf = (manifest: string) => manifest.slice(0, -'module.toml'.length);
  const touched = [...before.keys()]
    .filter((path) => posix.basename(path) === 'module.toml')
    .filter((manifest) => changes.some(({ path }) => path.startsWith(folderOf(manifest))));
  const modules = [...(await readTexts(repository, before, touched))].map(([manifest, text]) => ({
    folder: folderOf(manifest),
    claims: matchGlobs(contractGlobs(text)),
  }));
  const isScenarios = (path: string) =>
    posix.basename(path) === 'scenarios.json' && before.has(posix.join(path, '../wiring.toml'));
  return (path) =>
    isScenarios(path) ||
    modules.some(({ folder, claims }) => path.startsWith(folder) && claims(path.slice(folder.length)));
}

function contractGlobs(manifest: string): string[] {
  try {
    return Object.values(parseToml(manifest).contract ?? {})
      .flat()
      .map(String);
  } catch {
    // With no way to tell the contract from the rest, all of it is.
    return ['**'];
  }
}
