import { existsSync, fstatSync, readlinkSync, realpathSync, type Stats, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { AssayError } from '../../util/errors.ts';
import { lstatIfPresent, writeAtomically } from '../../util/files.ts';

const DESCRIPTOR = /^\/(dev\/(fd\/|std(out|err)$)|proc\/)/;

/** Where a command's output goes. It is settled before any untrusted code runs, since that could leave a link there. */
export interface OutputTarget {
  /** A `file` or a `fifo` has a folder of the user's around it, and a `stream` has none. */
  kind: 'file' | 'fifo' | 'stream' | 'stdout';
  /** It is a file that is there already. */
  exists: boolean;
  write(content: string): void;
}

/** A path that the user named. A link, a FIFO or a device is written through, and `-` is standard output. */
export function namedDestination(path: string): OutputTarget {
  const stat = path === '-' ? undefined : statSync(path || '.', { throwIfNoEntry: false });
  if (stat?.isDirectory() || path.endsWith('/')) {
    throw new AssayError('usage', `${path || '.'} is a folder.`, { hint: 'Name a file with -o.' });
  }
  // These may be sockets, which cannot be opened by name, or files that the shell has opened to append to.
  if (path === '-' || isSame(stat, fstatSync(1))) return streamTo('stdout', (text) => process.stdout.write(text));
  if (isSame(stat, fstatSync(2))) return streamTo('stream', (text) => process.stderr.write(text));
  if (DESCRIPTOR.test(resolve(path))) return streamTo('stream', (text) => writeFileSync(path, text, { flag: 'a' }));

  const real = endOfLinks(path);
  const isPlain = !stat || stat.isFile();
  const write = (content: string) => {
    if (endOfLinks(dirname(real)) !== dirname(real)) {
      throw new AssayError('output-moved', `${path} was not written: a folder on the way to it has become a link.`);
    }
    const isShared = stat && (!isPlain || stat.nlink > 1);
    const now = lstatIfPresent(real);
    if (isShared && isSame(stat, now) && stat.mode === now?.mode) writeFileSync(real, content);
    else writeAtomically(real, content, isPlain ? stat?.mode : undefined);
  };
  return { kind: isPlain ? 'file' : stat.isFIFO() ? 'fifo' : 'stream', exists: Boolean(stat?.isFile()), write };
}

/** A path that Assay chose. A link there may have come with a clone, so it may lead only to a plain name beside or below it. */
export function impliedDestination(path: string): OutputTarget {
  const isLink = lstatIfPresent(path)?.isSymbolicLink();
  if (isLink && /(^|\/)\./.test(relative(endOfLinks(dirname(path)), endOfLinks(path)))) {
    const message = `${path} is a link to ${readlinkSync(path)}, which you did not ask to have written.`;
    const hint = 'Remove the link. If it is the output, and you mean it, name it with -o.';
    throw new AssayError('usage', message, { hint });
  }
  return namedDestination(path);
}

function streamTo(kind: OutputTarget['kind'], write: OutputTarget['write']): OutputTarget {
  return { kind, exists: false, write };
}

function isSame(one: Stats | undefined, other: Stats | undefined): boolean {
  return one !== undefined && one.ino === other?.ino && one.dev === other.dev;
}

/** As realpath, also for what is not there yet. */
function endOfLinks(path: string, hops = 40): string {
  if (existsSync(path)) return realpathSync.native(path);
  if (hops === 0) throw new AssayError('usage', `${path} is a loop of links.`);
  const folder = endOfLinks(dirname(path), hops);
  const place = join(folder, basename(path));
  if (!lstatIfPresent(place)?.isSymbolicLink()) return place;
  const next = readlinkSync(place);
  return endOfLinks(isAbsolute(next) ? next : `${folder}/${next}`, hops - 1);
}
