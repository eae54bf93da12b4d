import { chmodSync, existsSync, mkdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import { homeFolders } from '../kernel/home.ts';
import type { Project } from '../kernel/project.ts';
import { isInside } from '../util/files.ts';

// A system-wide npmrc, which may hold a token, lives in these.
const SYSTEM_SETTINGS = ['/usr/etc', '/usr/local/etc'];

/** The folders that stay out of sight even where they lie inside what is mounted, as /usr/src/app does. */
export class HiddenFolders {
  readonly folders: string[];
  /** Each of Assay's own folders, with its real path. */
  readonly #own: Map<string, string>;

  constructor(project: Project) {
    // Made now, because a folder that appears while a sandbox runs could not be covered.
    for (const folder of homeFolders()) {
      mkdirSync(folder, { recursive: true });
      chmodSync(folder, 0o700);
    }
    this.#own = new Map(homeFolders().map((folder) => [folder, realpathSync(folder)]));
    const others = [homedir(), project.root, project.repository?.gitDir ?? project.stateDir, ...SYSTEM_SETTINGS];
    const existing = others.filter((folder) => existsSync(folder)).map((folder) => realpathSync(folder));
    this.folders = [...new Set([...this.#own.values(), ...existing])];
  }

  /** What to cover when `source` is mounted, as paths relative to it. */
  within(source: string): string[] {
    const real = realpathSync.native(source);
    const inside = this.folders.filter((folder) => folder !== real && isInside(folder, real));
    return outermost(inside).map((folder) => relative(real, folder));
  }

  /** Sandboxes write to lanes and caches, so a link in one could lead anywhere on the host. */
  followsUntrustedLink(source: string): boolean {
    return [...this.#own].some(
      ([folder, real]) =>
        isInside(source, folder) && realpathSync.native(source) !== join(real, relative(folder, source)),
    );
  }
}

export function outermost(paths: string[]): string[] {
  return paths.filter((path) => !paths.some((other) => other !== path && isInside(path, other)));
}
