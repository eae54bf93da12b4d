import type { Language } from '../language.ts';
import { TESTLIKE } from '../shared/reported.ts';
import { scriptsInJson } from '../shared/script-file.ts';
import { entriesIn } from './manifests/declared.ts';
import { npmrcFile } from './npmrc.ts';
import { nodePin } from './pin.ts';
import { browsers, browsersInImage } from './playwright.ts';
import { runners } from './runners.ts';

const SCRIPT = ['js', 'cjs', 'mjs', 'jsx', 'ts', 'cts', 'mts', 'tsx'];
const IN_SOURCE = 'import.meta.vitest';
const EXPORTS = /^\s*(export\s+(?!\{\s*\})|module\.exports\b|exports\.\w+\s*=)/m;
const IMPORT = /(?:\bfrom|\bimport|\brequire)\s*\(?\s*["'](\.{1,2}\/[^"'\n]*)["']/g;

export const javascript = {
  endings: [...SCRIPT, 'coffee'],
  manifests: [
    '{package,package-lock,npm-shrinkwrap,deno}.json',
    '{yarn,bun,deno}.lock',
    '{pnpm-lock.yaml,pnpm-workspace.yaml,bun.lockb,deno.jsonc,.pnpmfile.cjs,.pnp.*,.npmrc,.yarnrc,.yarnrc.yml}',
  ],
  settings: [
    '{vitest,vite,jest,babel}.{config,workspace,projects}.*',
    'vitest.*.config.*',
    '{ava.config.*,playwright.config.*,cypress.config.*,karma.conf.*,jasmine.json,jasmine.mjs}',
    '{.mocharc,.mocharc.*,mocha.opts,.babelrc,.babelrc.*,.swcrc,.taprc,.c8rc*,.nycrc*,node.config.json,bunfig.toml}',
    '{tsconfig,jsconfig}{,.*}.json',
    '{turbo.json,turbo.jsonc,nx.json,jest.preset.*}',
    '/.{nvmrc,node-version}',
  ],
  // Jest puts these in the place of packages.
  loaded: ['/{,src/}__mocks__'],
  tests: [`*.{test,spec}.{${SCRIPT}}`],
  habits: ['*.{test,spec}-d.ts', `/{,packages/*/}{test,tests}.{${SCRIPT}}`, `*.cy.{${SCRIPT}}`],
  hasSpecFolder: true,
  rank: 1,
  marker: ['package.json', 'deno.json{,c}'],
  linters:
    /^(eslint|xo|standard|oxlint|oxfmt|stylelint|prettier|biome (check|ci|lint|format)|dprint check|(vue-)?tsc|tsgo|tsd|svelte-check|astro check|next lint|ng lint|knip|deno (lint|fmt|check))( |$)/,
  launchers: /npx|bunx|(npm|pnpm|yarn) exec|pnpm|yarn/,
  checkOnly: [
    [/(?<=^prettier .*)(--write|-w)\b/, '--check'],
    // It would only print the files, and so could not fail.
    [/^prettier(?= )(?!.* (--check|-c|--list-different|-l)\b)/, '$& --check'],
    [/(?<=^biome .*) --(write|apply(-unsafe)?|unsafe)\b/g, ''],
    [/^(deno fmt|oxfmt)(?!.*--check)/, '$& --check'],
  ],
  detect: async (files) => (await import('./init/init.ts')).planNode(files),
  isProduct: ({ path, text }) => text.includes(IN_SOURCE) || (!TESTLIKE.test(path) && EXPORTS.test(text)),
  breakable: /\.[cm]?[jt]sx?$(?<!\.d\.[cm]?ts)/,
  fields: [
    { file: /\/deno\.jsonc?$/, load: async () => (await import('./manifests/deno.ts')).readDenoSettings },
    { file: /\/package\.json$/, load: async () => (await import('./manifests/package.ts')).readPackage },
    {
      file: /\/(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|yarn\.lock)$/,
      load: async () => (await import('./manifests/locks.ts')).readLock,
    },
  ],
  scriptFiles: [
    {
      file: /^package\.json$/,
      callers: /^(npm|pnpm|yarn|bun|node|turbo|lerna|nx|run-[sp]|npm-run-all)$/,
      ...scriptsInJson('scripts'),
    },
    { file: /^deno\.json$/, callers: /^deno$/, ...scriptsInJson('tasks') },
  ],
  installed: ['{node_modules,.yarn}'],
  clutter: ['node_modules/'],
  loading: {
    wrappers: /^(cross-env|npx|bunx|c8|nyc)$/,
    interpreters: /^(node|tsx|ts-node|deno|bun)$/,
    syntaxCheckers: /^node$/,
    readers:
      /^(prettier|eslint|biome|oxlint|dprint|standard|xo|stylelint|tsc|tsd|esbuild|swc|babel|tsup|madge|rimraf|shx|cpy|copyfiles)$/,
    takesModules: /^(_?mocha|ts-mocha) (-[rR]|--file)$|^(node|tsx|ts-node|bun|tape|uvu) -r$|^(bun|deno) --preload$/,
    entries: { file: /(^|\/)package\.json$/, namedIn: entriesIn },
    variables: /^NODE_OPTIONS=/,
    settings:
      /(^|\/)((vitest|vite|jest|babel)\.[\w.]*(config|workspace)\.\w+|\.mocharc[\w.]*|mocha\.opts|jasmine\.(json|mjs)|bunfig\.toml|package\.json)$/,
    scripts: {
      file: 'package.json',
      managers: /^(npm|pnpm|yarn|bun|turbo|lerna|nx|run-[sp]|npm-run-all|concurrently)$/,
      everyPackage: /^(turbo|lerna|nx|-r|-w|-ws|-C|--(recursive|filter|workspaces?|prefix|cwd|dir)|workspaces?)$/,
      nameIn: (word) => (word === 't' ? 'test' : word.replace(/^npm:/, '')),
      settings: ['jest', 'mocha'],
    },
    endings: [...SCRIPT.map((ending) => `.${ending}`), '.json', '/index.js', '/index.ts'],
    otherStem: (name) => name.replace(/\.([cm]?)js$/, '.$1ts'),
    isScript: (path, text) => /\.[cm]?[jt]sx?$/.test(path) || /^#!.*node/.test(text),
    importsIn: (_, text) => [...text.matchAll(IMPORT)].map(([, name = '']) => name),
    moduleEnding: /(?:\/index)?\.(?:[cm]?[jt]sx?|json)$/,
    rivalOf: (stem, namesake) => (/\.(test|spec)$/.test(stem) ? undefined : namesake),
  },
  migrations: [
    ['prisma/migrations', 'npx prisma migrate deploy'],
    ['prisma/schema.prisma', 'npx prisma db push'],
    ['knexfile.*', 'npx knex migrate:latest'],
  ],
  toolchain: {
    userPackages: () => [browsers()],
    // node-gyp is written in Python.
    image: (files) => ({ packages: ['python3'], ...browsersInImage(files) }),
    programs: ['node', 'npm', 'npx', 'pnpm', 'yarn', 'corepack', 'bun', 'deno'],
    versions: [[/^(node|npm|npx|pnpm|yarn|jest|vitest|mocha|tsc|tsx)$/, 'node'], [/^(bun|deno)$/]],
    recipes: [[/^(npm|pnpm|yarn|bun)$/, /^package\.json$/]],
    questions: [[/^node$/, ['-p', 'process.execPath + "\\n" + process.versions.node']]],
    managers: { nodenv: 'NODENV_ROOT' },
    pin: nodePin,
    variables: ['NODENV_VERSION'],
    certificates: ['NODE_EXTRA_CA_CERTS', 'DENO_CERT'],
    env: {
      checks: {
        npm_config_update_notifier: 'false',
        // Since version 11, pnpm would install again before each script.
        pnpm_config_verify_deps_before_run: 'false',
        DENO_NO_UPDATE_CHECK: '1',
        // A result that is replayed from a cache in the tree is only a claim.
        TURBO_FORCE: 'true',
        NX_SKIP_NX_CACHE: 'true',
        NX_DAEMON: 'false',
      },
    },
    installationOf({ folder }) {
      const packages = /^.*?\/node_modules(?=\/|$)/.exec(folder)?.[0];
      return packages ? { prefix: '/', parts: [packages] } : undefined;
    },
    setupFiles: () => [npmrcFile],
    registries: async (found) => (await import('./registries.ts')).addRegistries(found),
    setup: {
      folders: /(^|\/)(node_modules|\.yarn|\.pnp\.[^/]*)(\/|$)/,
      fetches: /^\s*(npm (ci|install)|(pnpm|yarn|bun|deno) install)\b/,
      manifests: /(^|\/)package\.json$/,
      chatter:
        /^npm (error|ERR!) Clean install a project\n(npm (error|ERR!).*\n?)*|^npm (warn|WARN) deprecated .*\n|^(npm (error|ERR!) )?gyp (info|ERR! (stack +at|System|command|cwd|node|\$npm|not ok)).*\n|^.*A complete log of this run.*/,
      // A local dependency, or a script that runs on install.
      usesSource: /\b(file|portal):|"(injected|(pre|post)?(install|prepare))"\s*:|"\.\.?\/[^"]*(?<!\.\w+)"/,
    },
  },
  runners,
  failures: { noise: /^\s+at .*(node:|\/node_modules\/|<anonymous>\)$)/ },
  underTest:
    /\b(JEST_WORKER_ID|NODE_TEST_CONTEXT)\b|\benv\W{1,2}VITEST|\bNODE_ENV['"\]\s]*===?\s*['"]test['"]|\btypeof (global(This)?\.)?(jest|vi|describe|it|expect)\s*[!=]=/,
  syntax: {
    title: 'JavaScript, TypeScript',
    grammars: {
      // Node's runner keeps its snapshots in the same form as jest and vitest.
      ...Object.fromEntries(
        ['.js', '.cjs', '.mjs', '.jsx', '.snap', '.snapshot'].map((ending) => [ending, 'javascript']),
      ),
      ...{ '.ts': 'typescript', '.cts': 'typescript', '.mts': 'typescript', '.tsx': 'tsx' },
    },
    outline: async () => (await import('./outline.ts')).outlineJavaScript,
    assertions: async () => (await import('./alter.ts')).readJavaScript,
    mutation: async () => (await import('./mutants.ts')).rules,
    shapes: async () => (await import('./shapes.ts')).shapes,
    skips: /\.(skip(If)?|todo|runIf|ignore)\b|\b(skip|todo|ignore)\s*[:,}]|\bx(it|test|describe|context)\(/,
    inSourceMark: IN_SOURCE,
    // The other runners give each file a process or a context of its own.
    sharesProcess: ({ policy }) =>
      policy.check.some(
        ({ runner = '', run = '' }) => /^(mocha|jasmine|bun|tap|uvu)$/.test(runner) || /\bmocha\b/.test(run),
      ),
  },
} satisfies Language;
