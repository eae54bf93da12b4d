import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { Project } from '../kernel/project.ts';
import { AssayError } from '../util/errors.ts';
import { isInside } from '../util/files.ts';
import { didYouMean } from '../util/suggest.ts';
import { MANIFEST_FILE, MODULES_FOLDER, WIRING_FILE } from './names.ts';

/** A folder with a wiring.toml, and the project whose log and store it uses. */
export interface Workspace {
  project: Project;
  root: string;
  /** From the project's root, and empty where the two are one. The ledger knows a workspace by it. */
  path: string;
}

/** The nearest workspace at or above a folder. The caller closes its project. */
export async function openWorkspace(folder: string = process.cwd()): Promise<Workspace> {
  const from = realpathSync(folder);
  const project = await Project.open(from);
  const root = project.repository ? from : (nearestWiring(from, '/') ?? from);
  return workspaceIn(root === from ? project : await Project.open(root), root);
}

export function workspaceIn(project: Project, from: string = project.root): Workspace {
  const root = nearestWiring(from, project.root) ?? nearestWiring(project.root, project.root);
  if (root) return { project, root, path: relative(project.root, root) };
  throw new AssayError('no-wiring', `There is no ${WIRING_FILE} in ${from} or above it.`, {
    hint: 'Start a workspace with `assay module new NAME`.',
  });
}

function nearestWiring(folder: string, top: string): string | undefined {
  if (!isInside(folder, top)) return undefined;
  if (existsSync(join(folder, WIRING_FILE))) return folder;
  return dirname(folder) === folder ? undefined : nearestWiring(dirname(folder), top);
}

export function wiringBytes({ root }: Workspace): Buffer {
  return readFileSync(join(root, WIRING_FILE));
}

export function findNode<N extends { name: string }>(workspace: Workspace, nodes: readonly N[], name: string): N {
  const node = nodes.find((one) => one.name === name);
  if (node) return node;
  const names = nodes.map((one) => one.name);
  throw new AssayError('unknown-module', `${WIRING_FILE} has no node "${name}".`, {
    hint: existsSync(join(workspace.root, MODULES_FOLDER, name, MANIFEST_FILE))
      ? `Add a [[node]] with name = "${name}" and module = "${MODULES_FOLDER}/${name}".`
      : (didYouMean(name, names) ?? 'List the modules with `assay module graph`.'),
  });
}

/** Folders that look like modules, and that no node names. */
export function unwiredFolders({ root }: Workspace, nodes: readonly { folder: string }[]): string[] {
  const wired = new Set(nodes.map(({ folder }) => folder));
  return (existsSync(join(root, MODULES_FOLDER)) ? readdirSync(join(root, MODULES_FOLDER)) : [])
    .map((name) => `${MODULES_FOLDER}/${name}`)
    .filter((folder) => !wired.has(folder) && existsSync(join(root, folder, MANIFEST_FILE)));
}
