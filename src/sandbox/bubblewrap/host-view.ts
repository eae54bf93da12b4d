import * as fs from 'node:fs';
import { join } from 'node:path';
import { remembered } from '../../util/collections.ts';
import { isInside } from '../../util/files.ts';
import { type HiddenFolders, outermost } from '../hidden-folders.ts';
import { SYSTEM_FOLDERS, Toolchains } from '../toolchains.ts';
import type { Etc } from './etc.ts';

export interface View {
  args: string[];
  env: Record<string, string>;
}

/** The part of the host that every sandbox may read: the system's programs and the user's toolchains. */
export function hostView(hiddenFolders: HiddenFolders, etc: Etc): (programs: string[]) => View {
  const views = new Map<string, View>();
  return (programs) => remembered(views, programs.join('\0'), () => viewWith(programs, hiddenFolders, etc));
}

function viewWith(programs: string[], hiddenFolders: HiddenFolders, etc: Etc): View {
  const { readable, links, env } = new Toolchains(programs, hiddenFolders.folders);
  etc.addSettingsOf(programs);
  const system = SYSTEM_FOLDERS.filter((path) => fs.existsSync(path));
  const systemLinks = system.filter((path) => fs.lstatSync(path).isSymbolicLink());
  const installed = outermost([...readable]);
  const mounted = [...system.filter((path) => !systemLinks.includes(path)), ...installed];
  const covers = mounted.map((path) => hiddenFolders.within(path).map((folder) => join(path, folder)));
  const args = [
    ...systemLinks.flatMap((path) => ['--symlink', fs.readlinkSync(path), path]),
    ...etc.args,
    ...mounted.flatMap((path, index) => [...readOnly(path), ...(covers[index] ?? []).flatMap(emptyFolder)]),
    ...[...links]
      .filter(([path]) => !installed.some((folder) => isInside(path, folder)))
      .flatMap(([path, target]) => ['--symlink', target, path]),
    // Last, since a toolchain may be mounted inside a cover.
    ...covers.flat().flatMap((path) => ['--remount-ro', path]),
  ];
  return { args, env };
}

const readOnly = (path: string) => ['--ro-bind', path, path];
const emptyFolder = (path: string) => ['--tmpfs', path];
