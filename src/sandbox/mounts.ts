import { execFile } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, renameSync, type Stats, statSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { promisify } from 'node:util';
import { AssayError, diskFull, messageOf } from '../util/errors.ts';
import { isInside, removeFolder } from '../util/files.ts';
import { systemProgram } from '../util/programs.ts';
import type { Mount } from './grant.ts';
import type { HiddenFolders } from './hidden-folders.ts';

export type Bind = { access: 'read' | 'write'; source: string; target: string };
export type Overlay = { access: 'overlay'; source: string; target: string; upper: string; work: string };
type CopyOnWrite = Extract<Mount, { access: 'copy-on-write' }>;

export interface MountContext {
  hiddenFolders: HiddenFolders;
  /** The sandbox's own scratch folder. */
  folder: string;
  /** Without it, a copy-on-write mount is a copy. */
  overlays?(): Promise<boolean>;
}

// Both make a clone where the file system can.
const COPY_FLAGS = process.platform === 'darwin' ? ['-ac'] : ['-a', '--reflink=auto'];

/** Reduces a grant's mounts to binds and overlays, outermost first, with what is hidden covered. */
export async function planMounts(mounts: Mount[], context: MountContext): Promise<(Bind | Overlay)[]> {
  const plan: (Bind | Overlay)[] = [];
  const covers = join(context.folder, 'covers');
  for (const mount of unshadowed(mounts.flatMap((mount) => withCovers(mount, context.hiddenFolders)))) {
    const parent = plan.findLast(({ target }) => isInside(mount.target, target));
    const existing = parent && entryAt(parent, mount.target);
    if (mount.access === 'hidden') {
      if (!existing) continue;
      const source = makeEmpty(join(covers, `${plan.length}`), existing);
      plan.push({ access: 'read', source, target: mount.target });
      continue;
    }
    // A container engine would make the mount point as root, and nothing can make one in a read-only cover.
    if (parent && !existing && (parent.access === 'write' || isInside(parent.source, covers))) {
      makeEmpty(join(parent.source, relative(parent.target, mount.target)), statSync(mount.source));
    }
    plan.push(mount.access === 'copy-on-write' ? await layered(mount, context) : mount);
  }
  return plan;
}

export function overlay(source: string, layer: string, target: string): Overlay {
  const [upper, work] = [join(layer, 'upper'), join(layer, 'work')];
  for (const folder of [upper, work]) mkdirSync(folder, { recursive: true });
  return { access: 'overlay', source, target, upper, work };
}

function withCovers(mount: Mount, hiddenFolders: HiddenFolders): Mount[] {
  if (mount.access === 'hidden') return [mount];
  if (hiddenFolders.followsUntrustedLink(mount.source)) throw blocked(mount.target);
  const hidden = hiddenFolders.within(mount.source);
  return [mount, ...hidden.map((path): Mount => ({ access: 'hidden', target: join(mount.target, path) }))];
}

/** Container engines sort mounts by depth, so one that a later mount buries would surface there. */
function unshadowed(mounts: Mount[]): Mount[] {
  const lastAt = new Map(mounts.flatMap(({ access, target }, index) => (access === 'hidden' ? [] : [[target, index]])));
  const buried = (path: string, index: number): boolean =>
    (lastAt.get(path) ?? -1) > index || (path !== dirname(path) && buried(dirname(path), index));
  return mounts.filter((mount, index) => !buried(mount.target, index));
}

function entryAt(parent: Bind | Overlay, target: string): Stats | undefined {
  const roots = parent.access === 'overlay' ? [parent.upper, parent.source] : [parent.source];
  return roots.map((root) => walk(root, relative(parent.target, target), target)).find(Boolean);
}

/** Mounting would follow a link on the way, which untrusted code may have made. */
function walk(root: string, steps: string, target: string): Stats | undefined {
  let path = root;
  let stat: Stats | undefined = statSync(root);
  for (const name of steps.split('/').filter(Boolean)) {
    if (!stat?.isDirectory()) return undefined;
    path = join(path, name);
    stat = lstatSync(path, { throwIfNoEntry: false });
    if (stat?.isSymbolicLink()) throw blocked(target);
  }
  return stat;
}

function blocked(target: string): AssayError {
  return new AssayError('mount-blocked', `Nothing can be mounted at ${target}: a link is in the way.`);
}

function makeEmpty(path: string, like: Stats): string {
  mkdirSync(like.isDirectory() ? path : dirname(path), { recursive: true });
  if (!like.isDirectory()) writeFileSync(path, '', { flag: 'a' });
  return path;
}

async function layered(mount: CopyOnWrite, context: MountContext): Promise<Bind | Overlay> {
  const { source, layer, target } = mount;
  if (statSync(source).isDirectory() && (await context.overlays?.())) return overlay(source, layer, target);
  const copy = join(layer, 'copy');
  if (!existsSync(copy)) await copyAtomically(source, copy);
  return { access: 'write', source: copy, target };
}

async function copyAtomically(source: string, copy: string): Promise<void> {
  const part = `${copy}.part`;
  mkdirSync(dirname(copy), { recursive: true });
  await removeFolder(part);
  await promisify(execFile)(systemProgram('cp'), [...COPY_FLAGS, '-H', source, part], { env: { LC_ALL: 'C' } }).catch(
    (error) => {
      throw /No space left/.test(messageOf(error)) ? diskFull(error) : new AssayError('system', messageOf(error));
    },
  );
  renameSync(part, copy);
}
