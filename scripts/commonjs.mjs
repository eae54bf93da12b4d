// esbuild splits only ES modules, but Node loads CommonJS in a fraction of the time, and a command loads dozens of files.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { transform } from 'esbuild';

const CHUNK_IMPORT = /\bimport\(("\.\/[\w.-]+-[A-Z0-9]{8}\.js")\)/g;
// Code that src/cli/start.ts compiles cannot call import().
const BUILTIN_IMPORT = /\bimport\(("(?:node:[\w/]+|module|fs\/promises)")\)/g;

/** Rewrites a folder of bundled ES modules in place. None may use top-level await. */
export async function toCommonJs(folder) {
  const convert = async (path) => {
    const source = readFileSync(path, 'utf8')
      .replace(CHUNK_IMPORT, 'Promise.resolve().then(()=>require($1))')
      .replace(BUILTIN_IMPORT, 'process.getBuiltinModule($1)');
    const url = source.includes('import.meta.url')
      ? 'const __url=require("node:url").pathToFileURL(__filename).href;'
      : '';
    const { code } = await transform(source, {
      sourcefile: path,
      format: 'cjs',
      platform: 'node',
      minifyWhitespace: true,
      define: { 'import.meta.url': '__url' },
      banner: `"use strict";${url}`,
    });
    writeFileSync(path, code);
  };
  await Promise.all(readdirSync(folder).map((name) => convert(join(folder, name))));
  writeFileSync(join(folder, 'package.json'), '{ "type": "commonjs" }\n');
}
