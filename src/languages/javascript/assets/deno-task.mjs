// A task starts Deno by its own path, and so past the shim. This copies the tree's tasks to the given folder, each with
// the shim named in it and a step back to its real folder. Deno then picks among them by its own rules for workspaces.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';

const ROOT = '/workspace';
const SETTINGS = /^(package\.json|deno\.jsonc?)$/;
const COMMENT = /("(?:\\.|[^"\\])*")|\/\/.*|\/\*[\s\S]*?\*\//g;
const LAST_COMMA = /("(?:\\.|[^"\\])*")|,(?=\s*[}\]])/g;
const quoted = (text) => `'${text.replaceAll("'", `'"'"'`)}'`;

function hooked(tasks, folder) {
  const programs = [folder, ROOT].map((each) => quoted(join(each, 'node_modules/.bin'))).join(':');
  const rewrite = (text) =>
    text &&
    `cd ${quoted(folder)}; export PATH="$PATH":${programs}; ${text.replace(/(?<![\w./-])deno(?= +(test|task)\b)/g, '/assay/bin/deno')}`;
  const one = (task) =>
    typeof task === 'string' ? rewrite(task) : { command: rewrite(task.command), dependencies: task.dependencies };
  return tasks && Object.fromEntries(Object.entries(tasks).map(([name, task]) => [name, one(task)]));
}

function copyOf(text, folder) {
  try {
    const plain = text.trim().replace(COMMENT, '$1').replace(LAST_COMMA, '$1');
    const { name, exports, workspace, workspaces, tasks, scripts } = JSON.parse(plain);
    const kept = { name, exports, workspace, workspaces };
    return JSON.stringify({ ...kept, tasks: hooked(tasks, folder), scripts: hooked(scripts, folder) });
  } catch {
    // It may be only a fixture. If not, Deno says what is wrong with it.
    return text;
  }
}

function copyTasks(folder) {
  const copy = join(process.argv[2], folder);
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) {
      if (!/^(node_modules$|\.)/.test(entry.name)) copyTasks(path);
    } else if (SETTINGS.test(entry.name)) {
      mkdirSync(copy, { recursive: true });
      writeFileSync(join(copy, entry.name), copyOf(readFileSync(path, 'utf8'), folder));
    }
  }
}

copyTasks(ROOT);
