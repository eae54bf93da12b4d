import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { assayCommand } from '../../src/cli/program.ts';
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

const usageOf = (command) => `${command.name()} ${command.usage().replace('[options]', '').trim()}`.trim();
const ROWS = {
  commands: ({ commands }) => [
    ['Command', 'What it does'],
    ...commands.map((one) => [`\`${usageOf(one)}\``, one.description()]),
  ],
  options: ({ options }) => [['Option', 'Meaning'], ...options.map((one) => [`\`${one.flags}\``, one.description])],
};

function markdownTable([head, ...rows]) {
  const widths = head.map((title, column) => Math.max(title.length, ...rows.map((row) => row[column].length)));
  return [head, widths.map((width) => '-'.repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |\n`)
    .join('');
}

test.each(['docs/tasks.md', 'docs/pipelines.md'])(
  'the generated tables of %s are current; --update rewrites them',
  async (page) => {
    const marked = /(<!-- Generated from the (commands|options) of `assay (.*)` -->\n\n)(?:\|.*\n)+/g;
    expect(read(page)).toMatch(marked);
    const current = read(page).replace(marked, (_, mark, kind, path) => {
      const command = path
        .split(' ')
        .reduce((parent, name) => parent.commands.find((one) => one.name() === name), assayCommand());
      return mark + markdownTable(ROWS[kind](command));
    });
    await expect(current).toMatchFileSnapshot(join(ROOT, page));
  },
);
