// The licences of the packages whose code is in dist/, which their terms ask to travel with it.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const NOTICE_FILE = /^(licen[cs]e|copying|notice|third.?party)/i;
const HEADING = `Assay's build holds code from the packages below. The grammars that @vscode/tree-sitter-wasm compiles are
the tree-sitter project's, under the MIT licence.`;

/** `paths` are the files that were bundled or copied. Those outside node_modules are Assay's own. */
export function noticesFor(paths) {
  const folders = paths.flatMap((path) => /[^:]*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  const notices = [...new Set([...new Set(folders)].map(noticeOf))].sort();
  return `${[HEADING, ...notices].join(`\n\n${'-'.repeat(80)}\n`)}\n`;
}

function noticeOf(folder) {
  const read = (file) => readFileSync(join(folder, file), 'utf8').trim();
  const { name, version, license, author } = JSON.parse(read('package.json'));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && NOTICE_FILE.test(entry.name))
    .map((entry) => read(entry.name));
  if (!license && texts.length === 0) throw new Error(`${name} states no licence, so it cannot be bundled.`);
  const credit = author ? `, by ${author.name ?? author}` : '';
  return [`${name} ${version} (${license ?? 'see below'})${credit}`, ...texts].join('\n\n');
}
