#!/usr/bin/env node
// Starts the command with V8's compiled code, which is kept beside the bundle. Node 20 keeps none by itself.
import { accessSync, constants, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { cachedDataVersionTag, setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { orElse } from '../util/errors.ts';

/** The build's name for main.ts. */
declare const MAIN: string;
const COMPILED = `${__dirname}/../compiled`;
const modules = new Map<string, { exports: unknown }>();

/** Stands for `require` in the bundle. */
function load(name: string): unknown {
  if (!name.startsWith('./')) return require(name);
  const known = modules.get(name);
  if (known) return known.exports;
  const [module, filename] = [{ exports: {} }, __dirname + name.slice(1)];
  modules.set(name, module);
  compile(name, filename).runInThisContext()(module.exports, load, module, filename);
  return module.exports;
}

function compile(name: string, filename: string): Script {
  const source = `(function(exports,require,module,__filename){${readFileSync(filename, 'utf8')}\n})`;
  // A file's name holds the hash of its text, and the tag stands for V8's version and flags.
  const kept = `${COMPILED}/${name}.${cachedDataVersionTag()}`;
  const cachedData = orElse(() => readFileSync(kept), undefined);
  if (!cachedData) orElse(() => keep(source, filename, kept), undefined);
  return new Script(source, { filename, cachedData });
}

/** Throws where the user may not write, and the command then only starts more slowly. */
function keep(source: string, filename: string, kept: string): void {
  mkdirSync(COMPILED, { recursive: true, mode: 0o755 });
  accessSync(COMPILED, constants.W_OK);
  // Every function is compiled, not only those that this command calls.
  setFlagsFromString('--no-lazy');
  const script = new Script(source, { filename });
  setFlagsFromString('--lazy');
  writeFileSync(`${kept}.${process.pid}`, script.createCachedData(), { mode: 0o644 });
  renameSync(`${kept}.${process.pid}`, kept);
}

load(MAIN);
