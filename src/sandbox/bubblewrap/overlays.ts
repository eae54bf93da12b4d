// An overlay writes to the disk each file that it copies up, and the whole file system when it ends, which can double the time
// of an incremental build. A throwaway layer needs neither, but bubblewrap has no way to say so. So where it can, Assay
// mounts them first, in a namespace that bubblewrap then starts in.
import { execFile } from 'node:child_process';
import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { withScratch } from '../../kernel/scratch.ts';
import { removeFolder } from '../../util/files.ts';
import { systemProgram } from '../../util/programs.ts';
import { shellWord } from '../../util/shell.ts';
import { type Bind, type Overlay, overlay } from '../mounts.ts';

type Command = [string, ...string[]];
type Mounts = (Bind | Overlay)[];

/** Gives the mounts that are left to bubblewrap, and the command that then starts it. */
export type Mounter = (mounts: Mounts, starter: Command) => Promise<{ mounts: Mounts; starter: Command }>;

export const byBubblewrap: Mounter = async (mounts, starter) => ({ mounts, starter });

const beforehand: Mounter = async (mounts, starter) => {
  const overlays = mounts.filter((mount) => mount.access === 'overlay');
  if (overlays.length === 0) return { mounts, starter };
  for (const each of overlays) await prepare(each);
  // The names are short and fixed, since a comma or a colon in a path would end it.
  const options = 'lowerdir=lower,upperdir=upper,workdir=work,userxattr,volatile,nosuid,nodev';
  const mount = `${shellWord(systemProgram('mount'))} -n -t overlay -o ${options} overlay merged`;
  const script = `until [ "$1" = -- ]; do (cd "$1" && exec ${mount}) || exit; shift; done; shift; exec "$@"`;
  const inside = ['/bin/sh', '-c', script, 'sh', ...overlays.map(layerOf), '--', ...starter];
  return {
    mounts: mounts.map((each) =>
      each.access === 'overlay'
        ? { access: 'write', source: join(layerOf(each), 'merged'), target: each.target }
        : each,
    ),
    starter: [systemProgram('unshare'), '--user', '--map-root-user', '--mount', ...inside],
  };
};

/** Each way needs a recent kernel, the right to use it, and a file system that can hold a layer, so only a try can tell. */
export async function findMounter(bwrap: Command): Promise<Mounter | undefined> {
  for (const mounter of [beforehand, byBubblewrap]) if (await works(mounter, bwrap).catch(() => false)) return mounter;
  return undefined;
}

export function mountArgs(mount: Bind | Overlay): string[] {
  if (mount.access !== 'overlay') return [mount.access === 'read' ? '--ro-bind' : '--bind', mount.source, mount.target];
  return ['--overlay-src', mount.source, '--overlay', mount.upper, mount.work, mount.target];
}

function works(mounter: Mounter, bwrap: Command): Promise<boolean> {
  return withScratch('overlay', async (folder) => {
    const source = join(folder, 'source');
    mkdirSync(source);
    const { mounts, starter } = await mounter([overlay(source, folder, source)], bwrap);
    const [program, ...first] = starter;
    const args = ['--unshare-user', '--ro-bind', '/', '/', ...mounts.flatMap(mountArgs)];
    await promisify(execFile)(program, [...first, ...args, systemProgram('touch'), join(source, 'written')], {
      env: {},
    });
    return true;
  });
}

async function prepare(mount: Overlay): Promise<void> {
  const layer = layerOf(mount);
  // An earlier sandbox of this layer leaves a mark there, which forbids another mount.
  await removeFolder(join(mount.work, 'work'));
  mkdirSync(join(layer, 'merged'), { recursive: true });
  rmSync(join(layer, 'lower'), { force: true });
  symlinkSync(mount.source, join(layer, 'lower'));
}

function layerOf({ upper }: Overlay): string {
  return dirname(upper);
}
