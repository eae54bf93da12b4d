import { posix } from 'node:path';
import { allOf, anyOf } from '../../languages/languages.ts';
import { namesInSettings } from '../../languages/shared/settings.ts';
import { matchGlobs } from '../../util/globs.ts';
import { escapeRegExp } from '../../util/redact.ts';
import { isFixture } from '../test-paths.ts';
import { type ChangeView, readTexts } from '../view.ts';
import { mentionsIn } from './commands.ts';
import { looksLikeEntry, TOOLING } from './product.ts';

const LOADING = allOf(({ loading }) => loading);
const ENDINGS = ['', ...allOf(({ loading }) => loading?.endings)];
const RUNNER_SETTINGS = anyOf(({ loading }) => loading?.settings);

export interface Loaded {
  /** Says why a path is protected, in words that complete "PATH …". */
  why(path: string): string | undefined;
  /** Whether a package of this name is started or loaded. */
  uses(name: string): boolean;
}

/** Follows the policy's commands through the base: package scripts, shell scripts, settings, and what those load. */
export async function loadedByChecks(view: ChangeView): Promise<Loaded> {
  const { policy } = view;
  const search = new Search(view);
  await search.start();
  for (const { run, pipeline, env } of policy.check) {
    if (pipeline) search.load(pipeline);
    await search.command([run ?? '', ...Object.entries(env).map((pair) => pair.join('='))].join('\n'), '.');
  }
  const setupEnv = Object.entries(policy.setup.env).map((pair) => pair.join('='));
  for (const run of [policy.setup.run, policy.setup.build, ...setupEnv, ...policy.generated.map(({ run }) => run)]) {
    await search.command(run ?? '', '.');
  }
  await search.finish();

  const tools = [...search.tools].filter((tool) => /^[a-z][\w-]{2,}$/.test(tool)).map(escapeRegExp);
  const toolSettings = new RegExp(
    `(^|/)\\.?(${tools.join('|')})(rc(\\.\\w+)?|ignore|\\.config\\.\\w+)$|^\\.?(${tools.join('|')})(\\.(toml|ini|cfg|jsonc?|ya?ml))$|^\\.(${tools.join('|')})$`,
  );
  const isReport = matchGlobs(policy.check.flatMap(({ report }) => report ?? []));
  const why = (path: string) => {
    if (search.loaded.has(path)) return 'is run or loaded by a check';
    if (isReport(path)) return 'is where a check writes its report';
    return tools.length > 0 && toolSettings.test(path) && !isFixture(path) ? 'configures a check' : undefined;
  };
  // As in `--require ts-node/register`. A file of the project is no package, whatever its folder is called.
  const packages = new Set(
    [...search.named].filter((name) => !view.before.has(name)).map((name) => /^(@[^/]+\/)?[^/]*/.exec(name)?.[0]),
  );
  return { why, uses: (name) => search.tools.has(name) || packages.has(name) };
}

class Search {
  /** Paths that would be loaded, whether or not the base has them. */
  readonly loaded = new Set<string>();
  readonly tools = new Set<string>();
  readonly named = new Set<string>();
  /** What the manifests offer to users, and the folders that hold a manifest. */
  readonly #entries = new Set<string>();
  readonly #homes = new Set(['.']);
  /** Each package's scripts that have not been followed yet, by its folder. */
  readonly #scripts = new Map<string, Map<string, string>>();
  #unread: string[] = [];

  constructor(private readonly view: ChangeView) {}

  async start(): Promise<void> {
    const { repository, before } = this.view;
    const settings = [...before.keys()].filter((path) => RUNNER_SETTINGS.test(path) && !isFixture(path));
    const texts = await readTexts(repository, before, settings);
    for (const [path, text] of texts) {
      for (const { entries } of LOADING) {
        if (!entries?.file.test(path)) continue;
        this.#homes.add(posix.dirname(path));
        for (const name of entries.namedIn(text))
          for (const file of filesFor(posix.join(posix.dirname(path), name))) this.#entries.add(file);
      }
    }
    for (const [path, text] of texts) {
      const scripts = LOADING.find(({ scripts }) => scripts?.file === posix.basename(path))?.scripts;
      if (scripts) this.#readPackage(path, text, scripts.settings);
      else this.#readSettings(path, text);
    }
    for (const { file, named, always } of allOf(({ loaders }) => loaders)) {
      const paths = [...before.keys()].filter((path) => file.test(path) && !isFixture(path));
      for (const [path, text] of await readTexts(repository, before, paths)) {
        const names = [always, ...[...text.matchAll(named)].map(([, name]) => name)];
        for (const name of names) if (name) this.load(posix.join(posix.dirname(path), name));
      }
    }
  }

  async finish(): Promise<void> {
    while (this.#unread.length > 0) {
      const texts = await readTexts(this.view.repository, this.view.before, this.#unread.splice(0));
      for (const [path, text] of texts) {
        if (/(config|rc)(\.\w+)?$|\.(ini|toml|cfg)$/.test(path)) this.#readSettings(path, text);
        else if (LOADING.some(({ isScript }) => isScript?.(path, text))) this.#readImports(path, text);
        else if (/\.(sh|bash|mk)$|(make|just)file$|Taskfile/i.test(path) || !posix.extname(path))
          await this.#readShell(path, text);
      }
    }
  }

  async command(script: string, folder: string): Promise<void> {
    const { loads, starts, tools, packageScripts } = await mentionsIn(script, folder);
    for (const path of loads) this.load(path);
    for (const path of starts) this.load(path, { unlessProduct: true });
    for (const tool of tools) this.tools.add(tool);
    for (const { folder: within, name } of packageScripts) {
      const isWanted = matchGlobs([name, `pre${name}`, `post${name}`]);
      for (const [home, scripts] of this.#scripts) {
        if (within !== undefined && within !== home) continue;
        for (const [key, text] of scripts) if (isWanted(key) && scripts.delete(key)) await this.command(text, home);
      }
    }
  }

  load(name: string, { unlessProduct = false } = {}): void {
    // As in `prettier -c .`, the root is no module.
    if (/^\.\/?$/.test(name)) return;
    this.named.add(name);
    for (const path of filesFor(name)) {
      if (this.loaded.has(path) || (unlessProduct && this.#isProduct(path))) continue;
      this.loaded.add(path);
      if (this.view.before.has(path)) this.#unread.push(path);
    }
  }

  #isProduct(path: string): boolean {
    const inside = this.#fromHome(path);
    return this.#entries.has(path)
      ? !this.view.isTest(path) && TOOLING.exec(inside)?.index !== 0
      : looksLikeEntry(inside);
  }

  /** The path from the folder of the nearest manifest. */
  #fromHome(path: string): string {
    let home = posix.dirname(path);
    while (!this.#homes.has(home) && home !== '/') home = posix.dirname(home);
    return home === '.' ? path : path.slice(home.length + 1);
  }

  #readPackage(path: string, text: string, settings: string[]): void {
    try {
      const { scripts, ...rest } = JSON.parse(text);
      const entries = Object.entries(scripts ?? {}).map(([name, run]): [string, string] => [name, String(run)]);
      this.#scripts.set(posix.dirname(path), new Map(entries));
      this.#readSettings(path, JSON.stringify(Object.fromEntries(settings.map((key) => [key, rest[key]])), null, 1));
    } catch {
      // No package manager can run a script from it either.
    }
  }

  #readSettings(path: string, text: string): void {
    for (const name of namesInSettings(path, text)) {
      for (const folder of [posix.dirname(path), '.']) this.load(posix.join(folder, name));
    }
    this.#readImports(path, text);
  }

  async #readShell(path: string, text: string): Promise<void> {
    const script = text.replace(/^-?include\s/gm, 'source ').replace(/\$\(dirname [^)]*\)"?/g, posix.dirname(path));
    for (const folder of new Set(['.', posix.dirname(path)])) await this.command(script, folder);
  }

  /** A script may import the product in order to test it, and the product must stay free to change. */
  #readImports(path: string, text: string): void {
    const folder = posix.dirname(path);
    const names = allOf(({ loading }) => loading?.importsIn?.(path, text));
    const isSettings = /config|rc\./.test(posix.basename(path));
    for (const target of names.map((name) => posix.join(folder, name))) {
      const isBeside = isSettings && posix.dirname(target) === folder && !target.includes('index');
      // Deep inside the product, a folder such as config/ is the product's own.
      const isAmongTools =
        TOOLING.exec(this.#fromHome(target))?.index === 0 || (TOOLING.test(path) && target.startsWith(`${folder}/`));
      if (isBeside || (isAmongTools && !/^(src|lib)\//.test(this.#fromHome(target)) && !this.view.isTest(target)))
        this.load(target, { unlessProduct: true });
    }
  }
}

/** Takes a name as any language would resolve it. */
function filesFor(name: string): string[] {
  const stems = [name, ...allOf(({ loading }) => loading?.otherStem?.(name))];
  return stems.flatMap((stem) => ENDINGS.map((ending) => posix.normalize(stem + ending)));
}
