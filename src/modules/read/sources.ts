import { posix } from 'node:path';
import type { WiredNode } from '../formats/wiring.ts';
import { HELDOUT_FOLDER, MANIFEST_FILE, WIRING_FILE } from '../names.ts';
import { type ModuleReason, moduleReason, reasonOf } from '../reason.ts';
import type { Folder, ReadFolder } from './folder.ts';

/** The bytes of one module, read once. These very bytes are hashed, stored and judged. */
export interface ModuleSources {
  folder: string;
  files: Folder;
  heldoutFolder: string;
  heldout: Folder;
}

/** The node's own name comes first. Where it differs from its folder's, held-out tests are not lost for that. */
export function heldoutFoldersOf({ name, folder }: WiredNode): string[] {
  return [...new Set([name, posix.basename(folder)])].map((one) => `${HELDOUT_FOLDER}/${one}`);
}

export function readSources(node: WiredNode, read: ReadFolder): ModuleSources | { faults: ModuleReason[] } {
  let audience: ModuleReason['audience'] = 'anyone';
  try {
    const files = read(node.folder);
    if (!files?.has(MANIFEST_FILE)) return { faults: [missingModule(node)] };
    audience = 'person';
    for (const heldoutFolder of heldoutFoldersOf(node)) {
      const heldout = read(heldoutFolder);
      if (heldout) return { folder: node.folder, files, heldoutFolder, heldout };
    }
    return { folder: node.folder, files, heldoutFolder: `${HELDOUT_FOLDER}/${node.name}`, heldout: new Map() };
  } catch (error) {
    return { faults: [reasonOf(error, { audience })] };
  }
}

function missingModule({ name, folder, line }: WiredNode): ModuleReason {
  const message = `${WIRING_FILE}: node "${name}" names ${folder}, which has no ${MANIFEST_FILE}.`;
  const hint = 'Correct the path, or remove the node.';
  return moduleReason('missing-module', message, { at: { file: WIRING_FILE, line }, hint });
}
