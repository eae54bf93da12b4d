import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { assayCommand } from '../../src/cli/program.ts';
import { FILE_KINDS, jsonSchemaOf } from '../../src/cli/schema/schemas.ts';
import { ROOT } from '../support/rig.ts';

const PAGES = ['.', 'docs']
  .flatMap((folder) => readdirSync(join(ROOT, folder)).map((name) => join(folder, name)))
  .filter((page) => page.endsWith('.md'));
const read = (page) => readFileSync(join(ROOT, page), 'utf8');
const prose = (page) => read(page).replace(/^```[\s\S]*?^```$/gm, '');
const anchorsOf = (page) =>
  [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
const everyCommand = (command) => [command, ...command.commands.flatMap(everyCommand)];

test('every link in the docs leads somewhere', () => {
  const broken = PAGES.flatMap((page) =>
    [
      ...prose(page)
        .replace(/`.*?`/g, '')
        .matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g),
    ].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor))
        ? []
        : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test('the files that the architecture page names are there', () => {
  const named = [
    ...read('docs/architecture.md').matchAll(
      /`((?:util|languages|kernel|sandbox|judge|agents|tasks|queue|fleet)\/[\w/-]+\.ts)`/g,
    ),
  ].map(([, path]) => path);
  expect(named.length).toBeGreaterThan(10);
  expect(named.filter((path) => !existsSync(join(ROOT, 'src', path)))).toEqual([]);
});

test('every command has an example in its help', () => {
  for (const command of everyCommand(assayCommand())) {
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    expect(help, command.name()).toMatch(/\nExample:\n {2}.*assay /);
  }
});

const commandAt = (words) =>
  words
    .split(' ')
    .slice(1)
    .reduce((parent, name) => parent.commands.find((one) => one.name() === name), assayCommand());
const usageOf = (command) => `${command.name()} ${command.usage().replace('[options]', '').trim()}`.trim();

/** The tables of assay.toml as the published schema has them, by name. The top level goes by the file's name. */
function policyTables() {
  const schema = jsonSchemaOf(FILE_KINDS.find(({ name }) => name === 'assay'));
  const tableIn = (key) => [key.items, key.additionalProperties, key].find((one) => one?.properties);
  const keys = Object.entries(schema.properties);
  return {
    'assay.toml': { properties: Object.fromEntries(keys.filter(([, key]) => !tableIn(key))) },
    ...Object.fromEntries(keys.map(([name, key]) => [name, tableIn(key)]).filter(([, table]) => table)),
  };
}

function defaultOf(key, isRequired) {
  if (isRequired) return 'required';
  const isEmpty = key.default === undefined || ['[]', '{}'].includes(JSON.stringify(key.default));
  return isEmpty ? '' : `\`${JSON.stringify(key.default).replaceAll('","', '", "')}\``;
}

const ROWS = {
  commands: (words) => [
    ['Command', 'What it does'],
    ...commandAt(words).commands.map((one) => [`\`${usageOf(one)}\``, one.description()]),
  ],
  options: (words) => [
    ['Option', 'Meaning'],
    ...commandAt(words)
      .options.filter(({ long }) => long !== '--json')
      .map((one) => [`\`${one.flags}\``, one.description]),
  ],
  keys(table) {
    const { properties, required = [] } = policyTables()[table];
    const rowOf = ([name, key]) => {
      expect(key.description, `the description of ${name} in ${table}`).toBeTruthy();
      return [`\`${name}\``, defaultOf(key, required.includes(name)), key.description];
    };
    return [['Key', 'Default', 'Meaning'], ...Object.entries(properties).map(rowOf)];
  },
};

function markdownTable([head, ...rows]) {
  const widths = head.map((title, column) => Math.max(title.length, ...rows.map((row) => row[column].length)));
  return [head, widths.map((width) => '-'.repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |\n`)
    .join('');
}

const MARKED = /(<!-- Generated from the (commands|options|keys) of `(.*)` -->\n\n)(?:\|.*\n)+/g;

test.each(['docs/tasks.md', 'docs/pipelines.md', 'docs/policy.md', 'docs/modules.md', 'docs/server.md'])(
  'the generated tables of %s are current; --update rewrites them',
  async (page) => {
    expect(read(page).match(MARKED)).toBeTruthy();
    const current = read(page).replace(MARKED, (_, mark, kind, subject) => mark + markdownTable(ROWS[kind](subject)));
    await expect(current).toMatchFileSnapshot(join(ROOT, page));
  },
);

test('docs/policy.md has every table of assay.toml', () => {
  const marked = [...read('docs/policy.md').matchAll(MARKED)].map((match) => match[3]);
  expect(marked.sort()).toEqual(Object.keys(policyTables()).sort());
});
