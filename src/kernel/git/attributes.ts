import { existsSync, mkdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { commandsIn } from '../../languages/shell.ts';
import { isInside } from '../../util/files.ts';
import { withScratch } from '../scratch.ts';
import type { Repository } from './repository.ts';
import { type GitOptions, type GitResult, runGit, splitRecords } from './run.ts';
import { type Listing, readListed } from './trees.ts';

const SETTINGS = ['core.splitIndex', 'core.sparseCheckout', 'core.ignoreStat', 'core.safecrlf'];

export function isAttributesFile(path: string): boolean {
  return /(?<![^/])\.gitattributes$/i.test(path);
}

/** Runs git with the user's own configuration and a trusted tree's attributes, whatever is checked out. */
export function withAttributes<T>(
  repository: Repository,
  trusted: Listing,
  body: (attributes: Attributes) => Promise<T>,
): Promise<T> {
  return withScratch('attributes', async (scratch) => {
    const attributes = new Attributes(repository, scratch);
    mkdirSync(attributes.folder);
    const paths = [...trusted].flatMap(([path, { mode }]) => (isAttributesFile(path) && mode !== 'link' ? path : []));
    for (const { path, content } of await readListed(repository, trusted, paths)) {
      const file = join(attributes.folder, path);
      if (!isInside(file, attributes.folder)) continue;
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, content);
    }
    return body(attributes);
  });
}

export class Attributes {
  /** Where the user's filters and merge drivers run. It holds no file of an agent's that they could load. */
  readonly folder: string;
  readonly #found = new Map<string, Map<string, string>>();
  readonly #commands = new Map<string, string | undefined>();

  constructor(
    readonly repository: Repository,
    private readonly scratch: string,
  ) {
    this.folder = join(scratch, 'tree');
  }

  git(args: string[], options?: GitOptions, folder = this.folder): Promise<GitResult> {
    const env = {
      GIT_DIR: this.repository.gitDir,
      GIT_WORK_TREE: folder,
      GIT_INDEX_FILE: join(this.scratch, 'index'),
      GIT_LFS_SKIP_SMUDGE: '1',
    };
    return runGit(folder, [...SETTINGS.flatMap((name) => ['-c', `${name}=false`]), ...args], { ...options, env });
  }

  /** Each path's attributes. One with no value reads `set` or `unset`. */
  async of(paths: string[]): Promise<Map<string, Map<string, string>>> {
    const found = this.#found;
    const fresh = [...new Set(paths)].filter((path) => !found.has(path));
    const input = fresh.map((path) => `${path}\0`).join('');
    const records = input ? splitRecords(await this.git(['check-attr', '--all', '-z', '--stdin'], { input })) : [];
    for (const path of fresh) found.set(path, new Map());
    for (let at = 0; at < records.length; at += 3) {
      const [path = '', name = '', value = ''] = records.slice(at, at + 3);
      found.get(path)?.set(name, value);
    }
    return new Map(paths.map((path) => [path, found.get(path) ?? new Map()]));
  }

  /** The filter's name, for those of the paths that have one. */
  async filtersOf(paths: string[]): Promise<Map<string, string>> {
    const named = [...(await this.of(paths))].map(([path, own]) => [path, filterIn(own)] as const);
    return new Map(named.flatMap(([path, filter]) => (filter ? [[path, filter]] : [])));
  }

  /** A command from the user's configuration. The scripts of their checkout that it names are put within its reach. */
  async command(setting: string): Promise<string | undefined> {
    if (this.#commands.has(setting)) return this.#commands.get(setting);
    const command = await this.repository.setting(setting);
    const words = (await commandsIn(command ?? '')).flat();
    for (const word of words.flatMap((whole) => whole.split(/[=<>] */))) {
      const [script, link] = [join(this.repository.root, word), join(this.folder, word)];
      if (!isInside(link, this.folder) || existsSync(link) || !existsSync(script) || !statSync(script).isFile())
        continue;
      mkdirSync(dirname(link), { recursive: true });
      symlinkSync(script, link);
    }
    this.#commands.set(setting, command);
    return command;
  }
}

export function filterIn(attributes: Map<string, string> | undefined): string | undefined {
  const name = attributes?.get('filter');
  return name && name !== 'set' && name !== 'unset' ? name : undefined;
}
