// The user's own Gradle: its properties, and what its init scripts do to repositories.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { entriesOf } from '../../../util/ages.ts';
import { assetPath } from '../../../util/assets.ts';
import { readIfPresent } from '../../../util/files.ts';
import { findProgram } from '../../../util/programs.ts';
import { ask } from '../../shared/registries.ts';

export interface Repository {
  address: string;
  /** Which of `builtIn` it was declared as. One that an init script added has none. */
  declared: string | null;
  user: string | null;
  password: string | null;
  token: string | null;
}

export interface Repositories {
  /** Addresses, by the method that declares them. `other` stands for any that a build could name. */
  builtIn: Record<string, string>;
  /** What a build that declares all of those ends up with, by where it declares them. */
  places: Record<string, Repository[]>;
}

const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', f: '\f' };
const answers = new Map<string, Promise<Repositories | undefined>>();

const homeFolder = () => process.env.GRADLE_USER_HOME ?? join(homedir(), '.gradle');
const textOf = (path: string) => String(readIfPresent(path) ?? '');

export function ownInitScripts(): string[] {
  const paths = [...entriesOf(homeFolder()), ...entriesOf(join(homeFolder(), 'init.d'))];
  return paths.filter((path) => /\/init(\.d\/[^/]*)?\.gradle(\.kts)?$/.test(path));
}

export function ownProperties(): Map<string, string> {
  const text = textOf(join(homeFolder(), 'gradle.properties')).replace(/(?<!\\)((?:\\\\)*)\\\r?\n[ \t]*/g, '$1');
  const pairs = [...text.matchAll(/^[ \t\ufeff]*([\w.-]+)[ \t]*[=: \t][ \t]*(.*)/gm)];
  const variables = Object.entries(process.env).filter(([name]) => name.startsWith('ORG_GRADLE_PROJECT_'));
  return new Map([
    ...variables.map(([name, value = '']) => [name.replace('ORG_GRADLE_PROJECT_', ''), value] as const),
    ...pairs.map(([, name = '', value = '']) => [name, unescaped(value)] as const),
  ]);
}

function unescaped(value: string): string {
  return value.replace(/\\(?:u([\da-fA-F]{4})|(.))/g, (_, code, char) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPES[char] ?? char),
  );
}

/** To ask takes seconds, so an answer holds until a setting changes. Undefined where the user has no Gradle that runs. */
export function ownRepositories(): Promise<Repositories | undefined> {
  const key = JSON.stringify([process.env.PATH, homeFolder(), ownInitScripts().map(textOf), [...ownProperties()]]);
  if (!answers.has(key)) answers.set(key, askGradle());
  return answers.get(key) as Promise<Repositories | undefined>;
}

/** The one on the PATH, or else one that a wrapper has downloaded. It is shown an empty project. */
async function askGradle(): Promise<Repositories | undefined> {
  const inside = (folders: string[]) => folders.flatMap(entriesOf);
  const downloaded = inside(inside(entriesOf(join(homeFolder(), 'wrapper/dists'))));
  const gradle = ['gradle', ...downloaded.map((folder) => join(folder, 'bin/gradle'))].find((path) =>
    findProgram(path),
  );
  if (!gradle) return undefined;
  const empty = mkdtempSync(join(tmpdir(), 'assay-gradle-'));
  writeFileSync(join(empty, 'settings.gradle'), '');
  const script = assetPath('gradle-ask.gradle');
  const said = await ask([gradle, '--offline', '--no-daemon', '-q', '-p', empty, '-I', script, 'help']);
  rmSync(empty, { recursive: true });
  const answer = /^assay (\{.*)/m.exec(said)?.[1];
  return answer && JSON.parse(answer);
}
