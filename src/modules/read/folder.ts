import type { Store } from '../../kernel/store.ts';
import type { Files } from '../../kernel/tree.ts';
import { AssayError } from '../../util/errors.ts';

export const MAX_FOLDER_BYTES = 64 * 2 ** 20;

export interface RawFile {
  bytes: Buffer;
  executable: boolean;
}

/** A folder's files by their path inside it, each read once. */
export type Folder = ReadonlyMap<string, RawFile>;

/** Reads a folder, named from the workspace's root. Undefined where there is none. */
export type ReadFolder = (folder: string) => Folder | undefined;

export function storeFolder(store: Store, folder: Folder): Files {
  const stored = ({ bytes, executable }: RawFile) => ({ digest: store.put(bytes), ...(executable && { executable }) });
  return Object.fromEntries([...folder].map(([path, file]) => [path, stored(file)]));
}

export function notAFile(path: string): AssayError {
  return new AssayError('not-a-file', `${path} is a link or a special file, and a module holds only plain files.`, {
    hint: 'Put a copy in its place.',
  });
}

export function tooLarge(folder: string): AssayError {
  return new AssayError('too-large', `${folder} holds more than ${MAX_FOLDER_BYTES / 2 ** 20} MB.`);
}
