import { posix } from 'node:path';
import { allOf, anyOf } from '../../languages/languages.ts';
import { namesInSettings } from '../../languages/shared/settings.ts';
import { matchGlobs } from '../../util/globs.ts';
import { escapeRegExp } from '../../util/redact.ts';
import { isFixture } from '../test-paths.ts';
import { type ChangeView, readTexts } from '../view.ts';
import { mentionsIn } from './commands.ts';

const LOADING = allOf(({ loading }) => loading);
const ENDINGS = ['', ...allOf(({ loading }) => loading?.endings)];
const RUNNER_SETTINGS = anyOf(({ loading }) => loading?.settings);
const TOOLING = /(^|\/)\.?(scripts?|tools?|tooling|ci|build|config|tasks|hack|support)\//;

/** Follows the policy's commands through the base: package scripts, shell scripts, settings, and what those load. */
export async function loadedByChecks(view: ChangeView): Promise<(path: string) => string | undefined> {
  const { policy } = view;
  const search = new Search(view);
  await search.start();
  for (const { run, pipeline, env } of policy.check) {
    if (pipeline) search.load(pipeline);
    search.command([run ?? '', ...Object.entries(env).map((pair) => pair.join('='))].join('\n'), '.');
  }
  const setupEnv = Object.entries(policy.setup.env).map((pair) => pair.join('='));
  for (const run of [policy.setup.run, policy.setup.build, ...setupEnv, ...policy.generated.map(({ run }) => run)]) {
    search.command(run ?? '', '.');
  }
  await search.finish();

  const tools = [...search.tools].filter((tool) => /^[a-z][\w-]{2,}$/.test(tool)).map(escapeRegExp);
  const toolSettings = new RegExp(
    `(^|/)\\.?(${tools.join('|')})(rc(\\.\\w+)?|ignore|\\.config\\.\\w+)$|^\\.?(${tools.join('|')})(\\.(toml|ini|cfg|jsonc?|ya?ml))$|^\\.(${tools.join('|')})$`,
  );
  const isReport = matchGlobs(policy.check.flatMap(({ report }) => report ?? []));
  return (path) => {
    if (search.loaded.has(path)) return 'is run or loaded by a check';
    if (isReport(path)) return 'is where a check writes its report';
    return tools.length > 0 && toolSettings.test(path) && !isFixture(path) ? 'configures a check' : undefined;
  };
}

class Search {
  /** Paths that would be loaded, whether or not the base has them. */
  readonly loaded = new Set<string>();
  readonly tools = new Set<string>();
  /** Each package's scripts that have not been followed yet, by its folder. */
  readonly #scripts = new Map<string, Map<string, string>>();
  #unread: string[] = [];

  constructor(private readonly view: ChangeView) {}

  async start(): Promise<void> {
    const { repository, before } = this.view;
    const settings = [...before.keys()].filter((path) => RUNNER_SETTINGS.test(path) && !isFixture(path));
    for (const [path, text] of await readTexts(repository, before, settings)) {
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
          this.#readShell(path, text);
      }
    }
  }

  command(script: string, folder: string): void {
    const { loads, tools, packageScripts } = mentionsIn(script, folder);
    for (const path of loads) this.load(path);
    for (const tool of tools) this.tools.add(tool);
    for (const { folder: within, name } of packageScripts) {
      const isWanted = matchGlobs([name, `pre${name}`, `post${name}`]);
      for (const [home, scripts] of this.#scripts) {
        if (within !== undefined && within !== home) continue;
        for (const [key, text] of scripts) if (isWanted(key) && scripts.delete(key)) this.command(text, home);
      }
    }
  }

  /** Takes a name as any language would resolve it. */
  load(name: string): void {
    // As in `prettier -c .`, the root is no module.
    if (/^\.\/?$/.test(name)) return;
    const stems = [name, ...allOf(({ loading }) => loading?.otherStem?.(name))];
    for (const path of stems.flatMap((stem) => ENDINGS.map((ending) => posix.normalize(stem + ending)))) {
      if (this.loaded.has(path)) continue;
      this.loaded.add(path);
      if (this.view.before.has(path)) this.#unread.push(path);
    }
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

  #readShell(path: string, text: string): void {
    const script = text.replace(/^-?include\s/gm, 'source ').replace(/\$\(dirname [^)]*\)"?/g, posix.dirname(path));
    for (const folder of new Set(['.', posix.dirname(path)])) this.command(script, folder);
  }

  /** A script may import the product in order to test it, and the product must stay free to change. */
  #readImports(path: string, text: string): void {
    const folder = posix.dirname(path);
    const names = allOf(({ loading }) => loading?.importsIn?.(path, text));
    const isSettings = /config|rc\./.test(posix.basename(path));
    for (const target of names.map((name) => posix.join(folder, name))) {
      const isBeside = isSettings && posix.dirname(target) === folder && !target.includes('index');
      if (isBeside || (TOOLING.test(target) && !/(^|\/)(src|lib)\//.test(target) && !this.view.isTest(target)))
        this.load(target);
    }
  }
}
