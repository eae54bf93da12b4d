import * as fs from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Repository } from '../../kernel/git/repository.ts';
import { splitRecords } from '../../kernel/git/run.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { AssayError } from '../../util/errors.ts';
import { lstatIfPresent, writeAtomically } from '../../util/files.ts';
import { HOOKS, type HookName, isShellScript, LAUNCHER, launcherScript, withBlock, withoutBlock } from './script.ts';

/** Marks a file that Assay made, and so may delete. */
const NEW_SCRIPT = '#!/bin/sh\n# Made by `assay hooks install`.\n';
/** A folder of links that let a hook which was set aside still run under its own name. */
const ALIASES = 'before-assay';

export interface HookChange {
  hook: HookName;
  path: string;
  /** `joined`: lines were added to a script that was there. `wrapped`: that hook was set aside, and runs after Assay's. */
  change: 'created' | 'joined' | 'wrapped' | 'removed' | 'unchanged';
}

interface HookFolder {
  path: string;
  /** Husky runs its files through the shell, whatever their mode or first line. */
  isHusky: boolean;
}

/** `command` is the program and script that start this Assay. */
export async function installHooks(project: Project, command: string[]): Promise<HookChange[]> {
  const folder = await hookFolder(requireRepository(project));
  writeAtomically(join(project.stateDir, LAUNCHER), launcherScript(command), 0o755);
  return HOOKS.map((hook) => ({ hook, path: join(folder.path, hook), change: install(folder, hook) }));
}

export async function uninstallHooks(project: Project): Promise<HookChange[]> {
  const folder = await hookFolder(requireRepository(project));
  const changes = HOOKS.map((hook) => ({ hook, path: join(folder.path, hook), change: uninstall(folder, hook) }));
  fs.rmSync(join(project.stateDir, LAUNCHER), { force: true });
  return changes;
}

async function hookFolder(repository: Repository): Promise<HookFolder> {
  const ask = ['config', '-z', '--show-scope', '--type=path', '--get-all', 'core.hooksPath'];
  const records = splitRecords(await repository.git(ask, { allow: [1] }));
  // The last value is the one by which Assay keeps hooks out of its own git calls.
  const configured = records.filter((_, index) => index % 2 === 1).at(-2);
  const path = configured ? resolve(repository.root, configured) : join(repository.gitDir, 'hooks');
  if (fs.statSync(path, { throwIfNoEntry: false })?.isDirectory() === false) {
    throw new AssayError('hooks-disabled', `Git looks for hooks in ${path}, which is not a folder.`, {
      hint: 'See what sets it with `git config --show-origin core.hooksPath`. Assay changes no git configuration.',
    });
  }
  // Husky writes its `_` folder afresh on each install. The user's hooks lie one above.
  const isHusky = basename(path) === '_' && (basename(dirname(path)) === '.husky' || fs.existsSync(join(path, 'h')));
  return { path: isHusky ? dirname(path) : path, isHusky };
}

function install(folder: HookFolder, hook: HookName): HookChange['change'] {
  const path = join(folder.path, hook);
  const stat = lstatIfPresent(path);
  const text = stat?.isFile() ? fs.readFileSync(path, 'latin1') : '';
  if (withoutBlock(text) !== text) return 'unchanged';
  if (stat?.isFile() && (folder.isHusky || (stat.mode & 0o100 && isShellScript(text)))) {
    writeAtomically(path, Buffer.from(withBlock(text, hook), 'latin1'), stat.mode);
    return 'joined';
  }
  // A link, another language, or a hook that is switched off: none can take the lines.
  if (stat) setAside(path);
  const isWrapper = lstatIfPresent(asideOf(path)) !== undefined;
  writeAtomically(path, withBlock(NEW_SCRIPT, hook, isWrapper ? handOver(folder, hook) : []), 0o755);
  return isWrapper ? 'wrapped' : 'created';
}

function setAside(path: string): void {
  if (lstatIfPresent(asideOf(path))) {
    throw new AssayError('hook-in-the-way', `${asideOf(path)} holds an earlier hook, and ${path} is now another.`, {
      hint: 'Keep one of the two, and run this again.',
    });
  }
  fs.renameSync(path, asideOf(path));
}

/** A program that serves many hooks tells them apart by the name that it is run under. */
function handOver(folder: HookFolder, hook: HookName): string[] {
  const aside = asideOf(join(folder.path, hook));
  const isDedicated = fs.lstatSync(aside).isSymbolicLink() && basename(fs.readlinkSync(aside)).startsWith(hook);
  const name = isDedicated ? basename(aside) : `${ALIASES}/${hook}`;
  if (!isDedicated && !lstatIfPresent(join(folder.path, name))) {
    fs.mkdirSync(join(folder.path, ALIASES), { recursive: true });
    fs.symlinkSync(`../${basename(aside)}`, join(folder.path, name));
  }
  const earlier = `"$(dirname "$0")/${name}"`;
  return [folder.isHusky ? `exec sh -e ${earlier} "$@"` : `if [ -x ${earlier} ]; then exec ${earlier} "$@"; fi`];
}

function uninstall(folder: HookFolder, hook: HookName): HookChange['change'] {
  const path = join(folder.path, hook);
  const stat = lstatIfPresent(path);
  const text = stat?.isFile() ? fs.readFileSync(path, 'latin1') : '';
  const rest = withoutBlock(text);
  if (rest === text) return 'unchanged';
  if (rest !== NEW_SCRIPT) writeAtomically(path, Buffer.from(rest, 'latin1'), stat?.mode);
  else if (lstatIfPresent(asideOf(path))) fs.renameSync(asideOf(path), path);
  else fs.rmSync(path);

  const aliases = join(folder.path, ALIASES);
  fs.rmSync(join(aliases, hook), { force: true });
  if (fs.existsSync(aliases) && fs.readdirSync(aliases).length === 0) fs.rmdirSync(aliases);
  return 'removed';
}

/** With no dot in it, since Node would take what follows for the kind of file. */
function asideOf(path: string): string {
  return `${path}-${ALIASES}`;
}
