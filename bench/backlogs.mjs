// Projects with tasks, for the suites that time them.
import { join } from 'node:path';
import { assay, folder, repository, run } from './measure.mjs';

export const policy = (check, command) => `agent = "instant"
[[check]]
name = "test"
${check}
[agents.instant]
command = ${JSON.stringify(['sh', '-c', command])}
`;
export const names = (prefix, count) => Array.from({ length: count }, (_, index) => `${prefix}${index}`);
export const counted = (number) => number.toLocaleString('en-US');

/** Files of about 600 bytes, in 200 folders. */
export const plainFiles = (count) =>
  Object.fromEntries(names('f', count).map((name, index) => [`d${index % 200}/${name}.txt`, `${name}\n`.repeat(100)]));

export function initialised(files) {
  const dir = repository(files);
  run(assay('init'), dir);
  run(assay('trust'), dir);
  run(['sh', '-c', 'git add -A && git commit -q -m Key'], dir);
  return dir;
}

/** With `chain`, their ids begin with that, and each comes after the one before. */
export function backlogOf(prompts, chain) {
  const links = (index) => `id = "${chain}${index}"\n${index > 0 ? `after = ["${chain}${index - 1}"]\n` : ''}`;
  const tables = prompts.map((prompt, index) => `[[task]]\nprompt = "${prompt}"\n${chain ? links(index) : ''}`);
  return join(folder({ 'tasks.toml': tables.join('') }), 'tasks.toml');
}

export function importTasks(dir, prompts, chain) {
  run(assay('task', 'import', backlogOf(prompts, chain)), dir);
}
