import { posix } from 'node:path';
import { parse as parseYaml } from 'yaml';
import * as z from 'zod/mini';
import { AssayError, messageOf } from '../../../kernel/errors.ts';
import { matchGlobs } from '../../../kernel/globs.ts';
import type { Survey } from '../survey.ts';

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

export type Manifest = z.output<typeof schema> & { folder: string };

export function readManifest(survey: Survey, path: string): Manifest {
  const text = survey.read(path);
  try {
    return { ...schema.parse({ workspaces: [], ...JSON.parse(text) }), folder: posix.dirname(path) };
  } catch (cause) {
    throw new AssayError('bad-file', `${path} is not valid JSON: ${messageOf(cause)}`, { cause });
  }
}

export function dependenciesOf(manifest: Manifest): string[] {
  return Object.keys({ ...manifest.dependencies, ...manifest.devDependencies });
}

/** The workspace's packages, and those of its patterns that hold one. */
export function findWorkspace(survey: Survey, { workspaces }: Manifest): { patterns: string[]; members: Manifest[] } {
  const listed = [...(Array.isArray(workspaces) ? workspaces : workspaces.packages), ...pnpmPatterns(survey)];
  const excluded = matchGlobs(listed.flatMap((pattern) => (pattern.startsWith('!') ? [pattern.slice(1)] : [])));
  const manifestsIn = (pattern: string) => survey.find(`${pattern}/package.json`).filter((path) => !excluded(path));
  const patterns = [...new Set(listed.map((pattern) => posix.join(pattern, '.')))].filter(
    (pattern) => pattern !== '.' && !pattern.startsWith('!') && manifestsIn(pattern).length > 0,
  );
  const paths = new Set(patterns.flatMap(manifestsIn).filter((path) => path !== 'package.json'));
  return { patterns, members: [...paths].map((path) => readManifest(survey, path)) };
}

function pnpmPatterns(survey: Survey): string[] {
  const { packages } = z
    .catch(z.object({ packages: list }), { packages: [] })
    .parse(readYaml(survey, 'pnpm-workspace.yaml'));
  return packages;
}

function readYaml(survey: Survey, path: string): unknown {
  try {
    return parseYaml(survey.read(path));
  } catch (cause) {
    throw new AssayError('bad-file', `${path} is not valid YAML: ${messageOf(cause)}`, { cause });
  }
}
