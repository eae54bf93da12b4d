// A module's packages. Their lock files are files of the module, so its ids cover them.

import { AssayError } from '../../util/errors.ts';
import { decodeText } from '../../util/files.ts';
import { parseJson, valuesAt } from '../../util/json.ts';
import type { SourceFile } from './json.ts';

export interface PackageManager {
  /** What the install is given. The first is the lock. */
  files: [string, ...string[]];
  command: string[];
  /** What the install leaves. */
  folder: string;
  namesAny(lock: string): boolean;
}

export const NPM: PackageManager = {
  files: ['package-lock.json', 'package.json'],
  // With no scripts, the lock alone decides what is installed.
  command: ['npm', 'ci', '--ignore-scripts', '--no-fund'],
  folder: 'node_modules',
  namesAny: (lock) => valuesAt(parseJson(lock), 'packages').length > 1,
};

export const PIP: PackageManager = {
  files: ['requirements.txt'],
  command: ['python3', '-m', 'pip', 'install', '--no-deps', '--target', 'packages', '-r', 'requirements.txt'],
  folder: 'packages',
  namesAny: (lock) => requirementsIn(lock).length > 0 && requirementsIn(lock).every(({ text }) => PINNED.test(text)),
};

export const PACKAGE_MANAGERS = [NPM, PIP];

const PINNED = /^(\w[\w.-]*(\[[\w,. -]*\])?\s*===?\s*[\w.!+-]+\s*(;|--hash=|\\$|$)|--hash=)/;

export function isLock(path: string): boolean {
  return PACKAGE_MANAGERS.some(({ files: [lock] }) => lock === path);
}

function requirementsIn(source: string): { text: string; line: number }[] {
  const lines = source
    .split('\n')
    .map((line, index) => ({ text: line.replace(/(^|\s)#.*/s, '').trim(), line: index + 1 }));
  return lines.filter(({ text }) => text !== '');
}

/** Throws where the same files could install other packages tomorrow. `find` gives a file of the module by its path. */
export function requireLocked(find: (path: string) => SourceFile | undefined): void {
  const [lock, manifest, requirements] = [...NPM.files, ...PIP.files].map((path) => {
    const source = find(path);
    return source && { file: source.file, text: decodeText(source.bytes, source.file) };
  });
  if (manifest && valuesAt(parseJson(manifest.text), 'dependencies').length > 0 && !NPM.namesAny(lock?.text ?? '')) {
    throw new AssayError('not-locked', `${manifest.file} has dependencies, and no package-lock.json locks them.`, {
      at: { file: manifest.file, line: manifest.text.split('"dependencies"')[0]?.split('\n').length },
      hint: 'Run `npm install --package-lock-only` there, and list both files in contract.toolchain.',
    });
  }
  const loose = requirementsIn(requirements?.text ?? '').find(({ text }) => !PINNED.test(text));
  if (!requirements || !loose) return;
  throw new AssayError('not-locked', `${requirements.file}: each line must name one version, as in name==1.2.3.`, {
    at: { file: requirements.file, ...loose },
    hint: '`pip freeze` and `pip-compile` write such a file, with the packages that yours need in turn.',
  });
}
