import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { ImagePart, Installation } from '../language.ts';
import { HOOKS } from '../shared/places.ts';
import { type Runner, readJsonLinesLazily } from '../shared/runner.ts';
import type { ProjectFiles } from '../shared/setup-plan.ts';

const BROWSERS = 'PLAYWRIGHT_BROWSERS_PATH';
/** Its version, in the lock file of any package manager. */
const LOCKED = /playwright-core(?:": \{\s*"version": "|@(?:npm:)?[^\s"]*"?:\s+version:? "?|@)(\d+\.\d+\.\d+)/;

export const playwright: Runner = {
  files: /\.[cm]?[jt]sx?$/,
  tool: 'node',
  assets: ['playwright-reporter.cjs'],
  // It joins the project's own reporters.
  env: () => ({ PW_TEST_REPORTER: `${HOOKS}/playwright-reporter.cjs` }),
  read: readJsonLinesLazily,
};

/** The browsers that `playwright install` fetched, for any language, and those of its `channel` option. */
export function browsers(): Installation {
  const named = process.env[BROWSERS];
  const folder = resolve(named || join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'ms-playwright'));
  // With 0, they lie among the packages.
  const isThere = named !== '0' && existsSync(folder);
  const parts = isThere ? readdirSync(folder).filter((name) => /^[a-z_-]+-\d+$/.test(name)) : [];
  return {
    prefix: '/',
    parts: [...parts.map((name) => join(folder, name)), '/opt/google/chrome', '/opt/microsoft/msedge'],
    env: parts.length > 0 ? { [BROWSERS]: folder } : {},
  };
}

/** Each version of Playwright runs only its own browsers. */
export function browsersInImage(files: ProjectFiles): ImagePart {
  if (files.find('**/playwright.config.*').length === 0) return {};
  const locks = files.find('**/{package-lock.json,pnpm-lock.yaml,yarn.lock,bun.lock}');
  const version = locks.map((path) => LOCKED.exec(files.read(path))?.[1]).find(Boolean) ?? 'latest';
  return { lines: [`ENV ${BROWSERS}=/ms-playwright`, `RUN npx --yes playwright@${version} install --with-deps`] };
}
