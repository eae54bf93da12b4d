// Which of the project's own files went into an install. The file system's access times tell, whatever the tool.

import { lstatSync, lutimesSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { runGit } from '../../kernel/git/run.ts';
import type { Listing } from '../../kernel/git/trees.ts';
import { anyOf } from '../../languages/languages.ts';
import { isDocumentation } from '../../rules/documentation.ts';
import { SANDBOX_HOME } from '../../sandbox/grant.ts';
import { foldersHolding } from '../../util/files.ts';
import type { PathTest } from '../../util/globs.ts';

/** What an install depends on, beside its declared inputs. */
export interface Trace {
  files: string[];
  /** Those in which one file more or less could matter. The root is `.`. */
  folders: string[];
  /** Those of them in which that holds for a file that is named like a test too. */
  whole?: string[];
  /** Files in which only the version counts. */
  versioned?: string[];
}

const PROBE = '.assay-probe';
const PACKAGE_FOLDER = anyOf(({ toolchain }) => toolchain?.setup?.folders, /(^|\/)(vendor|\.assay[^/]*)(\/|$)/);
const FETCHER = anyOf(({ toolchain }) => toolchain?.setup?.fetches);
const USES_SOURCE = anyOf(({ toolchain }) => toolchain?.setup?.usesSource, /(?!)/m);

/** The shell command, as it must be run for `watchUse` to tell what it used. */
export function probing(command: string): string[] {
  return ['sh', '-c', `read -r _ < ${SANDBOX_HOME}/${PROBE}; exec sh -c "$1"`, 'sh', command];
}

/**
 * Notes the times of a fresh checkout, and returns a function that names the files and folders used since.
 * That gives undefined unless the sandbox's reading of a file in `home` showed: some disks are mounted with noatime.
 */
export async function watchUse(work: string, paths: string[], home: string): Promise<() => Set<string> | undefined> {
  const probe = join(home, PROBE);
  // Else a build tool that asks git for the version would have it read every file.
  const input = paths.map((path) => `${path}\0`).join('');
  await runGit(work, ['update-index', '-z', '--assume-unchanged', '--stdin'], { input, allow: [128] });
  const watched = [...paths, ...foldersHolding(paths)].map((path) => ({ path, stamp: armed(join(work, path)) }));
  writeFileSync(probe, 'probe');
  const unread = armed(probe);
  return () =>
    stampOf(probe) === unread
      ? undefined
      : new Set(watched.filter(({ path, stamp }) => stampOf(join(work, path)) !== stamp).map(({ path }) => path));
}

/** Under relatime, a read shows only where the last one is no later than the last write. */
function armed(path: string): string {
  const stat = lstatSync(path, { throwIfNoEntry: false });
  if (stat && stat.atimeMs > stat.mtimeMs) lutimesSync(path, 0, stat.mtime);
  return stampOf(path);
}

/** A file's time of change shows a hard link, and an access time that was put back. */
function stampOf(path: string): string {
  try {
    const stat = lstatSync(path, { bigint: true });
    return `${stat.atimeNs} ${stat.isDirectory() ? '' : stat.ctimeNs}`;
  } catch {
    return 'gone';
  }
}

/** `sources` is the tree less the inputs. Without `outputs`, all that was listed counts: a migration may have any name. */
export function traceOf(used: Set<string>, sources: string[], outputs?: string[]): Trace {
  const files = sources.filter((path) => used.has(path));
  // Packaging reads the README, and an editable install lists every folder. Neither copies code.
  const holders = foldersHolding(files.filter((path) => !isDocumentation(path)));
  const isBuild = !outputs?.every((path) => PACKAGE_FOLDER.test(path));
  const listed = [...foldersHolding(sources)].filter(
    (folder) => used.has(folder) && (isBuild || holders.has(folder.split('/')[0] ?? '')),
  );
  return { files, folders: [...new Set([...holders, ...listed])], whole: outputs ? [] : listed };
}

/** With no access times, all source counts, unless the command and its manifests plainly only fetch packages. */
export function assumedTrace(command: string, manifests: string[], sources: string[]): Trace {
  const onlyFetches =
    command
      .replaceAll(' || true; }', '')
      .split(/&&|[;|\n]/)
      .every((part) => FETCHER.test(part)) && ![command, ...manifests].some((text) => USES_SOURCE.test(text));
  return onlyFetches ? joinTraces() : wholeTrace(sources);
}

export function wholeTrace(paths: string[]): Trace {
  return { files: paths, folders: [...foldersHolding(paths)] };
}

/** A file that one tree lacks is not read there, so each trace keeps what the one before it found. */
export function joinTraces(...traces: Trace[]): Trace {
  const all = (part: keyof Trace) => [...new Set(traces.flatMap((trace) => trace[part] ?? []))].sort();
  return { files: all('files'), folders: all('folders'), whole: all('whole'), versioned: all('versioned') };
}

/** Equal for two trees that setup would find alike. Tests come and go in narrowed runs, and count only if it reads any. */
export function seenThrough({ files, folders, whole = [] }: Trace, listing: Listing, isTest: PathTest): unknown {
  const [watched, readsTests] = [new Set(folders), files.some(isTest)];
  const counts = (path: string) => readsTests || !isTest(path) || whole.includes(posix.dirname(path));
  const paths = watched.size > 0 ? [...listing.keys()].filter(counts) : [];
  return {
    files: files.map((path) => [path, listing.get(path)?.mode ?? '', listing.get(path)?.id ?? '']),
    folders,
    names: [...paths, ...foldersHolding(paths)].filter((path) => watched.has(posix.dirname(path))).sort(),
  };
}
