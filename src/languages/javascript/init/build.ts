import { posix } from 'node:path';
import { escapeRegExp } from '../../../util/redact.ts';
import type { ProjectFiles } from '../../shared/setup-plan.ts';
import { dependenciesOf, type PackageManifest } from './manifest.ts';
import { scriptsOf } from './scripts.ts';

export const TEST_FILES = ['**/*.{test,spec}.{,c,m}{j,t}s{,x}', '**/{test,tests,__tests__}/**/*.{,c,m}{j,t}s{,x}'];
export const SHOWCASE = /(^|\/)(examples?|docs|website|www|playgrounds?)(\/|$)/;

/** True where the package's entry points are built files, and a test or another package loads them. */
export function needsBuild(checkout: ProjectFiles, manifest: PackageManifest, workspace: PackageManifest[]): boolean {
  const folders = builtFolders(checkout, manifest);
  if (!manifest.scripts.build || folders.length === 0) return false;
  // No check loads an example or a web site that has no test.
  const checked = workspace.filter(({ folder, scripts }) => scripts.test || !SHOWCASE.test(folder));
  if (checked.some((other) => dependenciesOf(other).includes(manifest.name))) return true;
  // The runner's settings may lead the package's own name to its source.
  const alias = new RegExp(`(alias|moduleNameMapper)[^]*['"/^]${escapeRegExp(manifest.name)}(['"$(]|\\\\?/)`);
  const isAliased = checkout.mentions(alias, posix.join(manifest.folder, '{vite,vitest,jest}.config.*'));
  const itself = [
    ...(manifest.name && !isAliased ? [escapeRegExp(manifest.name)] : []),
    String.raw`\.\.(/\.\.)*/?`,
  ].join('|');
  const loads = new RegExp(
    `(from |import |require\\(|import\\()['"](${itself})['"]|['"/](${folders.map(escapeRegExp).join('|')})['"/]`,
  );
  return checkout.mentions(loads, ...TEST_FILES.map((glob) => posix.join(manifest.folder, glob)));
}

/** Tells the commands that write nothing that a test could load, and so need not run before each check. */
export async function typesOnlyIn(checkout: ProjectFiles, { folder, scripts }: PackageManifest, manager: string) {
  const settings = checkout.read(posix.join(folder, 'tsconfig.json'));
  const isPlain = /^\s*"(noEmit|emitDeclarationOnly)": *true/m.test(settings) && !settings.includes('"references"');
  const all = await scriptsOf(scripts, manager);
  return (run: string) =>
    isPlain &&
    (all.find((script) => script.run === run)?.commands ?? [run]).every((command) =>
      /^(tsc( (-b|--build|--clean))*|type-coverage)$/.test(command),
    );
}

/** The top folders of its entry points, where the repository does not hold them. */
function builtFolders(checkout: ProjectFiles, { folder, main, module, bin, exports }: PackageManifest): string[] {
  const tops = stringsIn([main, module, bin, exports]).map((path) => posix.normalize(path).split('/')[0] ?? '');
  return [...new Set(tops)].filter(
    (top) => /^[\w-]+$/.test(top) && checkout.find(posix.join(folder, `${top}{,.js}`)).length === 0,
  );
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}
