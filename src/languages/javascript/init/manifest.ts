import { posix } from 'node:path';
import { parse as parseYaml } from 'yaml';
import * as z from 'zod/mini';
import { AssayError, messageOf } from '../../../util/errors.ts';
import { matchGlobs } from '../../../util/globs.ts';
import type { ProjectFiles } from '../../shared/setup-plan.ts';

const table = z.catch(z.record(z.string(), z.catch(z.string(), '')), {});
const list = z.catch(z.array(z.string()), []);
const schema = z.looseObject({
  name: z.catch(z.string(), ''),
  packageManager: z.catch(z.string(), ''),
  scripts: table,
  dependencies: table,
  devDependencies: table,
  workspaces: z.union([z.object({ packages: list }), list]),
});

export type PackageManifest = z.output<typeof schema> & {
  folder: string;
  /** The one that the workspace's root has it run. */
  testScript?: string;
};

export function readManifest(checkout: ProjectFiles, path: string): PackageManifest {
  const text = checkout.read(path);
  try {
    return { ...schema.parse({ workspaces: [], ...JSON.parse(text) }), folder: posix.dirname(path) };
  } catch (cause) {
    throw new AssayError('bad-file', `${path} is not valid JSON: ${messageOf(cause)}`, { cause });
  }
}

export function dependenciesOf(manifest: PackageManifest): string[] {
  return Object.keys({ ...manifest.dependencies, ...manifest.devDependencies });
}

/** The workspace's packages, and those of its patterns that hold one. */
export function findWorkspace(
  checkout: ProjectFiles,
  { workspaces }: PackageManifest,
): { patterns: string[]; members: PackageManifest[]; needsLerna: boolean } {
  const own = [...(Array.isArray(workspaces) ? workspaces : workspaces.packages), ...pnpmPatterns(checkout)];
  const listed = own.length > 0 ? own : lernaPatterns(checkout);
  const excluded = matchGlobs(listed.flatMap((pattern) => (pattern.startsWith('!') ? [pattern.slice(1)] : [])));
  const manifestsIn = (pattern: string) => checkout.find(`${pattern}/package.json`).filter((path) => !excluded(path));
  const patterns = [...new Set(listed.map((pattern) => posix.join(pattern, '.')))].filter(
    (pattern) => pattern !== '.' && !pattern.startsWith('!') && manifestsIn(pattern).length > 0,
  );
  const paths = new Set(patterns.flatMap(manifestsIn).filter((path) => path !== 'package.json'));
  const members = [...paths].map((path) => readManifest(checkout, path));
  return { patterns, members, needsLerna: own.length === 0 && members.length > 0 };
}

function pnpmPatterns(checkout: ProjectFiles): string[] {
  const { packages } = z
    .catch(z.object({ packages: list }), { packages: [] })
    .parse(readYaml(checkout, 'pnpm-workspace.yaml'));
  return packages;
}

/** Before package managers had workspaces, Lerna installed and linked the packages itself. */
function lernaPatterns(checkout: ProjectFiles): string[] {
  if (!checkout.has('lerna.json') || !/"lerna": *"[~^]?[2-6]\./.test(checkout.read('package.json'))) return [];
  const { packages } = z.catch(z.object({ packages: list }), { packages: [] }).parse(readYaml(checkout, 'lerna.json'));
  return packages.length > 0 ? packages : ['packages/*'];
}

function readYaml(checkout: ProjectFiles, path: string): unknown {
  try {
    return parseYaml(checkout.read(path));
  } catch (cause) {
    throw new AssayError('bad-file', `${path} is not valid YAML: ${messageOf(cause)}`, { cause });
  }
}
