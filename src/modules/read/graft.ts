import { AssayError } from '../../util/errors.ts';
import type { Manifest } from '../formats/manifest.ts';
import { isLock } from '../formats/packages.ts';
import { parseToolchain, settleToolchain, type ToolchainFile } from '../formats/toolchain.ts';
import { INTERPRETERS } from '../names.ts';
import { reasonOf } from '../reason.ts';
import { own } from '../values.ts';
import { implToolchainPath, isImplementation } from './claims.ts';
import type { Folder, RawFile } from './folder.ts';
import { type ModuleReading, takeSnapshot, tidy } from './snapshot.ts';
import type { ModuleSources } from './sources.ts';

/**
 * Sets an untrusted implementation into a trusted module. Of all that is `offered`, only implementation files
 * are taken, and of a toolchain only the language and the entry: the judged never choose their judge.
 */
export function graft(stock: ModuleSources, manifest: Manifest, offered: Folder): ModuleReading {
  // A package could be the test runner, or hold the code that the size gate is meant to count.
  const isTaken = (path: string) => isImplementation(manifest, path) && !isLock(path);
  const files = new Map([
    ...[...stock.files].filter(([path]) => !isTaken(path)),
    ...[...offered].filter(([path]) => isTaken(path)),
  ]);
  const path = implToolchainPath(manifest);
  if (path === undefined) return takeSnapshot({ ...stock, files });
  try {
    files.set(path, graftToolchain(`${stock.folder}/${path}`, manifest, stock.files.get(path), offered.get(path)));
  } catch (error) {
    return { faults: [reasonOf(error)] };
  }
  return takeSnapshot({ ...stock, files });
}

function graftToolchain(file: string, { contract }: Manifest, trusted?: RawFile, offered?: RawFile): RawFile {
  const before: ToolchainFile = trusted ? parseToolchain({ file, bytes: trusted.bytes }) : {};
  const after = offered ? parseToolchain({ file, bytes: offered.bytes }) : before;
  const { language, entry } = after;
  if (trusted && language === before.language && entry === before.entry) return trusted;
  const [from, to] = [before, after].map((written) => settleToolchain(written, []).language);
  // In any other language the clock and randomness would not be fixed.
  if (to !== from && !own(INTERPRETERS, to ?? '')) {
    throw new AssayError('bad-language', `${file}: the language may be changed only to "js", "ts" or "py".`);
  }
  // Only cases call the entry. Tests import the file that they name, so another entry would go live untested.
  const [tested, called] = [{ language, ...before }, after].map((written) => settleToolchain(written, []).entry);
  if (contract.conformance.length === 0 && called !== tested) {
    throw new AssayError('entry-changed', `${file}: the module has no cases, so its entry must stay ${tested}.`);
  }
  const written: object = trusted ? JSON.parse(tidy(trusted.bytes).toString()) : {};
  return { bytes: Buffer.from(`${JSON.stringify({ ...written, language, entry }, null, 2)}\n`), executable: false };
}
