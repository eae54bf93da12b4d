// Builds dist/: the bundle, the files it loads at run time, and the library's types.
import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { buildPages } from './build-web.mjs';
import { toCommonJs } from './commonjs.mjs';
import { noticesFor } from './notices.mjs';

const GRAMMARS = new Set(['bash', ...(await grammarsOfLanguages())]);
const FOREIGN_TYPE = /(from |import\()['"][^.]|\b(Buffer|NodeJS)\b/;
const COPIED = {
  'web-tree-sitter.wasm': 'node_modules/web-tree-sitter/web-tree-sitter.wasm',
  ...Object.fromEntries([...GRAMMARS].map((name) => [`${name}.wasm`, grammarFile(name)])),
};

// Zod keeps its settings on globalThis, and secretlint observes every performance mark. In a program that uses the
// library, neither may reach that program's own, so each is handed an object that only the bundle shares.
const ZOD_GLOBALS = /zod\/v4\/core\/(core|registries)\.js$/;
const withOwnGlobals = (path) =>
  (ZOD_GLOBALS.test(path) ? "import globalThis from 'own-globals';\n" : '') + readFileSync(path, 'utf8');
const ownGlobals = {
  name: 'own-globals',
  setup({ onResolve, onLoad }) {
    const own = { path: 'own-globals', namespace: 'own-globals' };
    onResolve({ filter: /^own-globals$/ }, () => own);
    onResolve({ filter: /^node:perf_hooks$/ }, ({ importer }) => (importer.includes('@secretlint') ? own : undefined));
    onLoad({ filter: /./, namespace: own.namespace }, () => ({ contents: 'export default {};' }));
    onLoad({ filter: ZOD_GLOBALS, namespace: 'file' }, ({ path }) => ({ contents: withOwnGlobals(path) }));
  },
};

// The AI and MCP SDKs keep all of zod alive. Were that shared with Assay's few schemas, every command would load it.
const secondZod = {
  name: 'second-zod',
  setup({ onResolve, onLoad }) {
    const namespace = 'second-zod';
    const copyOf = (path) => ({ path: relative('.', path), namespace, sideEffects: false });
    onResolve({ filter: /^zod(\/|$)/ }, ({ path, importer }) =>
      relative('.', importer).includes('node_modules') ? copyOf(fileURLToPath(import.meta.resolve(path))) : undefined,
    );
    onResolve({ filter: /^\./, namespace }, ({ path, importer }) => copyOf(join(importer, '..', path)));
    onLoad({ filter: /./, namespace }, ({ path }) => ({ contents: withOwnGlobals(path) }));
  },
};

// Finding and compiling libsql's scripts would take a tenth of a short command, so they are bundled. Its native part is
// still that of the installed package, which is why package.json names one exact version.
const installedSqlite = {
  name: 'installed-sqlite',
  setup({ onLoad }) {
    const requireFrom = "require('node:module').createRequire";
    const native = `${requireFrom}(${requireFrom}(__filename).resolve('libsql'))(\`@libsql/`;
    onLoad({ filter: /libsql\/index\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace('require(`@libsql/', native),
    }));
  },
};

/** From its makers' own package, where the collection lacks it. */
function grammarFile(name) {
  const collected = `node_modules/@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`;
  return existsSync(collected)
    ? collected
    : `node_modules/@tree-sitter-grammars/tree-sitter-${name}/tree-sitter-${name}.wasm`;
}

/** Node 20 cannot import TypeScript, so the list is bundled first. */
async function grammarsOfLanguages() {
  const { outputFiles } = await build({
    entryPoints: [join(import.meta.dirname, '../src/languages/list.ts')],
    bundle: true,
    format: 'esm',
    platform: 'node',
    plugins: [
      {
        name: 'lazy',
        setup: ({ onResolve }) =>
          onResolve({ filter: /./ }, ({ kind }) => (kind === 'dynamic-import' ? { external: true } : undefined)),
      },
    ],
    write: false,
  });
  const list = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
  return Object.values(list).flatMap(({ syntax }) => Object.values(syntax?.grammars ?? {}));
}

function bundle() {
  return build({
    entryPoints: { main: 'src/cli/main.ts', index: 'src/index.ts' },
    outdir: 'dist/bundle',
    bundle: true,
    // Each `await import()` becomes a file of its own, so a command loads only what it uses.
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    plugins: [ownGlobals, secondZod, installedSqlite],
    // The AI SDK's warnings would go to standard output, into the data of --json.
    define: { 'globalThis.AI_SDK_LOG_WARNINGS': 'false' },
    minifyWhitespace: true,
    minifySyntax: true,
    metafile: true,
    logLevel: 'warning',
  });
}

/** Compiled code is found by a file's name, so the main file's name holds its hash, as a chunk's does. */
function buildStart() {
  const main = `./main-${hash('sha256', readFileSync('dist/bundle/main.js')).slice(0, 8)}.js`;
  renameSync('dist/bundle/main.js', join('dist/bundle', main));
  return build({
    entryPoints: ['src/cli/start.ts'],
    outfile: 'dist/bundle/assay.js',
    bundle: true,
    platform: 'node',
    define: { MAIN: JSON.stringify(main) },
  });
}

function copyAssets() {
  mkdirSync('dist/assets', { recursive: true });
  for (const path of readdirSync('src', { recursive: true })) {
    if (basename(path) === 'assets') cpSync(join('src', path), 'dist/assets', { recursive: true });
  }
  // The manual is the one source of the grammar and of the prompt.
  for (const page of ['pipeline-grammar.md', 'pipeline-prompt.md']) cpSync(`docs/${page}`, `dist/assets/${page}`);
  cpSync('docs/openapi.json', 'dist/assets/openapi.json');
  for (const [name, source] of Object.entries(COPIED)) cpSync(source, join('dist/assets', name));
}

/** The one asset that uses a package, which a sandbox could not find. */
function bundleTypeScriptLoader() {
  return build({
    entryPoints: ['src/modules/assets/module-guest/typescript.mjs'],
    outfile: 'dist/assets/module-guest/typescript.mjs',
    bundle: true,
    format: 'esm',
    platform: 'node',
    mainFields: ['module', 'main'],
    minify: true,
    metafile: true,
  });
}

function emitTypes() {
  const flags = ['--noEmit', 'false', '--noCheck', '--declaration', '--emitDeclarationOnly', '--outDir', 'dist/types'];
  execFileSync('node_modules/.bin/tsc', flags, { stdio: 'inherit' });
  // Inner declarations mention Node's types and those of bundled packages, which a consumer need not have.
  for (const name of readdirSync('dist/types', { recursive: true }).filter((name) => name.endsWith('.d.ts'))) {
    const text = readFileSync(join('dist/types', name), 'utf8');
    if (FOREIGN_TYPE.test(text)) writeFileSync(join('dist/types', name), `// @ts-nocheck\n${text}`);
  }
}

process.chdir(join(import.meta.dirname, '..'));
rmSync('dist', { recursive: true, force: true });
const { metafile } = await bundle();
await toCommonJs('dist/bundle');
await buildStart();
copyAssets();
execFileSync(process.execPath, ['dist/bundle/assay.js', 'schema', '-o', 'dist/schemas']);
const loader = await bundleTypeScriptLoader();
const inputs = Object.keys({ ...metafile.inputs, ...loader.metafile.inputs });
const shipped = [...inputs, ...(await buildPages()), ...Object.values(COPIED)];
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', noticesFor(shipped));
emitTypes();
