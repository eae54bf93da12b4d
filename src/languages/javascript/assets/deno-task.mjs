// A task starts Deno by its own path, and so past the shim. This prints settings that hold the same tasks, with the
// shim named in them. Their folder goes on the first line. It prints nothing where the folder has no task of this name.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import process from 'node:process';

const NAMES = ['package.json', 'deno.jsonc', 'deno.json'];
const filesIn = (folder) => NAMES.map((name) => join(folder, name)).filter((path) => existsSync(path));

let folder = process.cwd();
while (folder !== '/' && filesIn(folder).length === 0) folder = dirname(folder);
// JSON with comments is JavaScript.
const settings = filesIn(folder).map((path) => new Function(`return (${readFileSync(path, 'utf8')}\n)`)());
const tasks = Object.assign({}, ...settings.map(({ tasks, scripts }) => tasks ?? scripts));
const hooked = (key, value) =>
  typeof value === 'string' && key !== 'description'
    ? value.replace(/(?<![\w./-])deno(?= +(test|task)\b)/g, '/assay/bin/deno')
    : value;
if (Object.hasOwn(tasks, process.argv[2])) console.log(`${folder}\n${JSON.stringify({ tasks }, hooked)}`);
