import { execFile } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, renameSync, type Stats } from 'node:fs';
import { join, relative } from 'node:path';
import { promisify } from 'node:util';
import { AssayError, diskFull, messageOf } from '../../kernel/errors.ts';
import { isInside } from '../../kernel/files.ts';
import type { Mount } from '../grant.ts';

export interface MountSupport {
  emptyFile: string;
  overlays(): Promise<boolean>;
}

export async function mountArgs(mounts: Mount[], support: MountSupport): Promise<string[]> {
  const args: string[] = [];
  for (const [index, mount] of mounts.entries()) {
    const covered = coveredBy(mount.target, mounts.slice(0, index));
    if (mount.access === 'hidden') {
      if (covered?.isDirectory()) args.push('--tmpfs', mount.target, '--remount-ro', mount.target);
      else if (covered) args.push('--ro-bind', support.emptyFile, mount.target);
    } else if (mount.access !== 'copy-on-write') {
      args.push(mount.access === 'read' ? '--ro-bind' : '--bind', mount.source, mount.target);
    } else if (lstatSync(mount.source).isDirectory() && (await support.overlays())) {
      args.push(...overlayArgs(mount.source, mount.layer, mount.target));
    } else {
      args.push('--bind', await copyInto(mount.layer, mount.source), mount.target);
    }
  }
  return args;
}

export function overlayArgs(source: string, layer: string, target: string): string[] {
  const folders = [join(layer, 'upper'), join(layer, 'work')];
  for (const folder of folders) mkdirSync(folder, { recursive: true });
  return ['--overlay-src', source, '--overlay', ...folders, target];
}

async function copyInto(layer: string, source: string): Promise<string> {
  const copy = join(layer, 'copy');
  if (existsSync(copy)) return copy;
  mkdirSync(layer, { recursive: true });
  await promisify(execFile)('cp', ['-a', '--reflink=auto', '-T', source, `${copy}.part`], {
    env: { LC_ALL: 'C' },
  }).catch((error) => {
    throw /No space left/.test(messageOf(error)) ? diskFull(error) : new AssayError('system', messageOf(error));
  });
  renameSync(`${copy}.part`, copy);
  return copy;
}

/** What an earlier mount has at `target`. Bubblewrap would follow a link on the way, which untrusted code may have made. */
function coveredBy(target: string, earlier: Mount[]): Stats | undefined {
  const parent = earlier.findLast((mount) => isInside(target, mount.target));
  if (!parent || parent.access === 'hidden') return undefined;
  let path = parent.source;
  let stat: Stats | undefined;
  for (const name of relative(parent.target, target).split('/')) {
    path = join(path, name);
    stat = lstatSync(path, { throwIfNoEntry: false });
    if (stat?.isSymbolicLink())
      throw new AssayError('mount-blocked', `Nothing can be mounted at ${target}: a link is in the way.`);
    if (!stat) return undefined;
  }
  return stat;
}
