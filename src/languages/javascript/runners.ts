import { basename } from 'node:path';
import { HOOKS } from '../shared/places.ts';
import type { ReadReport } from '../shared/report.ts';
import { type Runner, readJsonLinesLazily, TEST_SOURCES } from '../shared/runner.ts';
import { playwright } from './playwright.ts';

const SCRIPT = /\.([cm]?[jt]sx?|coffee)$/;
const NODE_REPORTER = ` --test-reporter=${HOOKS}/node-reporter.mjs --test-reporter-destination=stdout`;
const readJest: ReadReport = async (...report) => (await import('./report.ts')).readJestJson(...report);
/** Before version 5, Jasmine names no file. */
const readJasmine: ReadReport = async (text, sources) =>
  (await readJsonLinesLazily(text, sources)).map((entry) =>
    entry.file || !entry.name
      ? entry
      : {
          ...entry,
          file:
            entry.name
              .split(' > ')
              .map((title) => sources.fileQuoting(title))
              .find(Boolean) ?? '',
        },
  );

export const runners = {
  node: {
    ...hooked('node', readJsonLinesLazily, ['node-reporter.mjs'], NODE_REPORTER),
    collects: ['**/{test,test-*,*-test,*_test}.{js,cjs,mjs,jsx,ts,cts,mts,tsx,coffee}'],
    launch: (command, words, tests) =>
      words.includes('--test')
        ? command.flatMap((word, index) => (index > 0 && filesIn(word, tests)) || word)
        : undefined,
    shortcut: withoutParent,
  },
  vitest: hooked('vitest', readJest),
  jest: hooked('jest', readJest),
  mocha: hooked('mocha', readJsonLinesLazily, ['mocha-reporter.cjs']),
  ava: {
    ...hooked('ava', readJsonLinesLazily, ['ava-reporter.cjs']),
    collects: ['**/{test,test-*}.{js,cjs,mjs}'],
  },
  uvu: { ...hooked('uvu', readJsonLinesLazily, ['uvu-reporter.cjs']), isForChecksOnly: true },
  jasmine: {
    ...hooked('jasmine', readJasmine, ['jasmine-reporter.cjs']),
    collects: ['spec/**/*Spec.{js,cjs,mjs,ts}'],
    sources: TEST_SOURCES,
    isForChecksOnly: true,
  },
  playwright,
  bun: {
    files: SCRIPT,
    collects: ['**/*_{test,spec}.{js,cjs,mjs,jsx,ts,cts,mts,tsx}'],
    tool: 'bun',
    shim: true,
    read: async (...report) => (await import('./junit.ts')).readBunReport(...report),
  },
  deno: {
    files: SCRIPT,
    collects: ['**/{test,*_test}.{js,mjs,jsx,ts,mts,tsx}'],
    tool: 'deno',
    shim: true,
    assets: ['deno-task.mjs'],
    sources: TEST_SOURCES,
    read: async (...report) => (await import('./junit.ts')).readDenoReport(...report),
  },
} satisfies Record<string, Runner>;

function hooked(name: string, read: ReadReport, assets: string[] = [], flags = ''): Runner {
  const options = `--require=${HOOKS}/node-hook.cjs${flags}`;
  return {
    files: SCRIPT,
    tool: 'node',
    shim: true,
    assets: ['node-hook.cjs', ...assets],
    env: (own) => ({
      ASSAY_RUNNER: name,
      ASSAY_NODE_OPTIONS: options,
      NODE_OPTIONS: `${options} ${own.NODE_OPTIONS ?? ''}`,
    }),
    read,
  };
}

/** For one file, a plain `node --test` only starts a second Node to run it, which doubles the cost. */
function withoutParent(command: string[], sources: Map<string, string>) {
  const [program = '', flag, file = '', ...more] = command;
  const isPlain = basename(program) === 'node' && flag === '--test' && more.length === 0;
  if (!isPlain || !sources.has(file.replace(/^\.\//, ''))) return undefined;
  // With no parent, Node 24 obeys `only` unasked, and leaves the other tests out.
  if ([...sources.values()].some((text) => /\.only\b|\bonly\s*:/.test(text))) return undefined;
  return { command: [program, file], env: { ASSAY_LONE_FILE: '1' } };
}

/** Since version 21, `node --test` takes no folder. */
function filesIn(folder: string, tests: string[]): string[] | undefined {
  const prefix = `${folder.replace(/^\.\/|\/+$/g, '')}/`;
  const scripts = tests.filter((path) => path.startsWith(prefix) && /\.([cm]?js|(?<!\.d\.)m?ts)$/.test(path));
  const named = scripts.filter((path) => /^test[-.]|[._-](test|spec)\.\w+$/.test(basename(path)));
  return scripts.length > 0 ? (named.length > 0 ? named : scripts).map((path) => `./${path}`) : undefined;
}
