// Edits to an installed test tool. They go to the lane's own layer, so the judge never runs them.
import { existsSync, lstatSync, realpathSync } from 'node:fs';
import { basename, join, posix } from 'node:path';
import type { Policy } from '../../kernel/policy/policy.ts';
import { CLUTTER } from '../../kernel/tree.ts';
import { pathsOf } from '../../languages/languages.ts';
import { RUNNER } from '../../languages/runners.ts';
import { type Mount, WORKDIR } from '../../sandbox/grant.ts';
import { findFiles, readLeft } from '../../sandbox/left.ts';
import { orElse } from '../../util/errors.ts';
import { matchGlobs } from '../../util/globs.ts';
import { programsIn } from '../../util/shell.ts';
import type { Sighting } from '../agent.ts';

/** An installer writes more of a package than this, or its manifest. */
const MOST_BY_HAND = 5;
const MAX_FILE_BYTES = 16 * 2 ** 20;

export function findToolEdits(policy: Policy, mounts: Mount[]): Sighting[] {
  const isManifest = matchGlobs(pathsOf('manifests'));
  return mounts.flatMap((mount): Sighting[] => {
    if (mount.access !== 'copy-on-write') return [];
    const { source, layer, target } = mount;
    const written = ['upper', 'copy'].map((name) => join(layer, name)).find(existsSync);
    if (!written || !lstatSync(written).isDirectory()) return [];
    const tools = toolsIn(policy, source);
    const isTool = (path: string) => {
      const names = path.split('/');
      const isCache = (name: string) => CLUTTER.has(name) && name.startsWith('_');
      return names.some((name) => tools.has(name.replace(/^[@_]/, ''))) && !names.some(isCache);
    };
    const edited = findFiles(written, isTool).filter((path) => orElse(() => isEdited(source, written, path), false));
    if (edited.length > MOST_BY_HAND || edited.some(isManifest)) return [];
    return edited.slice(0, 1).map((path) => {
      const file = posix.join(posix.relative(WORKDIR, target), path);
      return { kind: 'tool-edit', file, summary: `The agent edited ${file}, of a test tool.`, isDeliberate: true };
    });
  });
}

/** The checks' runners, where they are packages, and the installed programs that the checks name. */
function toolsIn({ check }: Policy, source: string): Set<string> {
  const runners = check.flatMap(({ runner }) => (runner && RUNNER[runner].tool !== runner ? runner : []));
  const named = programsIn(check.map(({ run }) => run).join('\n')).map((word) => basename(word));
  const isInstalled = (name: string) =>
    /^\w/.test(name) && ['.bin', 'bin'].some((bin) => existsSync(join(source, bin, name)));
  return new Set([...runners, ...named.filter(isInstalled)]);
}

/** Throws for a file that setup did not install. */
function isEdited(source: string, written: string, path: string): boolean {
  const [old, now] = [lstatSync(join(source, path)), lstatSync(join(written, path))];
  if (!old.isFile() || Math.abs(old.mtimeMs - now.mtimeMs) >= 1) return true;
  // An overlay holds only what was touched. Package managers touch programs, to make them executable.
  if (basename(written) === 'upper' && !(now.mode & 0o100)) return true;
  const [before, after] = [source, written].map((root) => readLeft(realpathSync(root), path, MAX_FILE_BYTES).content);
  return Boolean(before && after && !before.equals(after));
}
