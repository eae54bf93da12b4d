import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../../util/collections.ts';
import { AssayError } from '../../util/errors.ts';
import type { ModuleJob } from '../fill/lane.ts';
import { isLock } from '../formats/packages.ts';
import { parseWiring, type WiredNode } from '../formats/wiring.ts';
import { HELDOUT_FOLDER, MODULE_NAME, MODULES_FOLDER, splitTarget, WIRING_FILE } from '../names.ts';
import type { Folder } from '../read/folder.ts';
import { graft } from '../read/graft.ts';
import { type ModuleSnapshot, takeSnapshot } from '../read/snapshot.ts';
import { readSources } from '../read/sources.ts';
import { requireReadable } from '../reason.ts';
import { appendToWiring, nodeTable } from '../scaffold.ts';
import { findNode, wiringBytes } from '../workspace.ts';

export interface Part {
  node: WiredNode;
  snapshot: ModuleSnapshot;
}

export interface SplitProposal {
  parent: Part;
  children: (Part & { files: Folder })[];
  /** The workspace's wiring, with the new nodes and edges at its end. */
  wiring: Buffer;
}

/** Takes from a lane the parent's implementation, new modules, and the calls that those ask for. Throws the first fault. */
export function readProposal(job: ModuleJob, left: Folder): SplitProposal {
  const {
    name,
    sources,
    snapshot,
    program: { workspace },
  } = job;
  const inFolders = [...left].flatMap(([path, file]) => {
    const [top, folder = '', ...rest] = path.split('/');
    return top === MODULES_FOLDER && rest.length > 0 ? { folder, entry: [rest.join('/'), file] as const } : [];
  });
  const folders = new Map(
    [...groupBy(inFolders, ({ folder }) => folder)].map(([folder, all]) => [
      folder,
      new Map(all.map(({ entry }) => entry)),
    ]),
  );
  const names = [...folders.keys()].filter((one) => one !== name).sort();
  if (names.length < 2)
    throw badSplit(`A split needs two or more new modules in ${MODULES_FOLDER}/, and this has ${names.length}.`);
  for (const child of names) requireFreeName(job, child);

  const tables = [...names.map(nodeTable), ...edgesFor(job, names, left).map(callTable)];
  const wiring = appendToWiring(wiringBytes(workspace), tables);
  const { nodes } = parseWiring(wiring);
  const children = names.map((child) => {
    const [node, files] = [findNode(workspace, nodes, child), folders.get(child) ?? new Map()];
    requireParentsPackages(job, child, files);
    const read = (folder: string) => (folder === node.folder ? files : undefined);
    const built = requireBuilt(child, requireReadable(takeSnapshot(readSources(node, read))));
    requireParentsImpure(snapshot, child, built);
    return { node, files, snapshot: built };
  });
  const thin = requireBuilt(name, requireReadable(graft(sources, snapshot.manifest, folders.get(name) ?? new Map())));
  return { parent: { node: findNode(workspace, nodes, name), snapshot: thin }, children, wiring };
}

function badSplit(message: string): AssayError {
  return new AssayError('bad-split', message);
}

function requireFreeName({ program: { nodes, workspace } }: ModuleJob, child: string): void {
  if (!MODULE_NAME.test(child)) throw badSplit(`"${child}" cannot name a module. Use letters, digits, - and _.`);
  const isTaken = [MODULES_FOLDER, HELDOUT_FOLDER].some((folder) => existsSync(join(workspace.root, folder, child)));
  if (isTaken || nodes.some(({ name }) => name === child)) throw badSplit(`The name "${child}" is taken.`);
}

function requireBuilt(name: string, snapshot: ModuleSnapshot): ModuleSnapshot {
  if (snapshot.unbuilt) throw badSplit(`${name} has no implementation.`);
  return snapshot;
}

/** Only a person chooses what is installed. */
function requireParentsPackages({ sources }: ModuleJob, child: string, files: Folder): void {
  const other = [...files].find(([path, { bytes }]) => isLock(path) && !sources.files.get(path)?.bytes.equals(bytes));
  if (other) throw badSplit(`${MODULES_FOLDER}/${child}/${other[0]} must be a copy of the parent's.`);
}

/** The comparison fixes every clock and all randomness, so it cannot see that a child's would be another in use. */
function requireParentsImpure(parent: ModuleSnapshot, name: string, child: ModuleSnapshot): void {
  const [wanted, declared] = [parent, child].map((one) => JSON.stringify([...new Set(one.interface.impure)].sort()));
  if (declared !== wanted)
    throw badSplit(`The interface of ${name} must have "impure": ${wanted}, as the parent's has.`);
}

/** The parent may call each child. A child may call a sibling, or what the parent could call before. */
function edgesFor({ name, program }: ModuleJob, children: string[], left: Folder): { from: string; to: string }[] {
  const known = findNode(program.workspace, program.nodes, name).calls ?? [];
  const isOpen = (to: string) =>
    children.includes(splitTarget(to).name) || known.some((edge) => edge.to === to || edge.to === splitTarget(to).name);
  const asked = parseWiring(left.get(WIRING_FILE)?.bytes ?? Buffer.alloc(0)).edges.filter(
    ({ from, call }) => call && children.includes(splitTarget(from).name),
  );
  const barred = asked.find(({ to }) => !isOpen(to));
  if (barred) throw badSplit(`${barred.from} may not call ${barred.to}, which the parent could not call.`);
  return [...children.map((to) => ({ from: name, to })), ...asked];
}

function callTable({ from, to }: { from: string; to: string }): string {
  return `[[edge]]\nfrom = ${JSON.stringify(from)}\nto = ${JSON.stringify(to)}\ncall = true\n`;
}
