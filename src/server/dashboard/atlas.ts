import { readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Atlas, readAtlas } from '../../modules/atlas.ts';
import { WIRING_FILE } from '../../modules/names.ts';
import { workspaceIn } from '../../modules/workspace.ts';
import { AssayError } from '../../util/errors.ts';
import { isInside } from '../../util/files.ts';
import { type ErrorReply, failureOf } from '../failure.ts';
import type { OpenProject } from './projects.ts';

const MAX_FILE_BYTES = 2 ** 20;

/** A project with no wiring, or with wiring that cannot be read, is an ordinary thing to show. */
export type AtlasView = (Atlas & { error?: never }) | ErrorReply;

export async function atlasView({ project, folder }: OpenProject): Promise<AtlasView> {
  try {
    return await readAtlas(workspaceIn(project, folder));
  } catch (error) {
    if (error instanceof AssayError) return failureOf(error);
    throw error;
  }
}

/** Only a file that the Atlas cites can be read this way. */
export async function citedFile({ project, folder }: OpenProject, path: string): Promise<{ text: string }> {
  const workspace = workspaceIn(project, folder);
  const isCited = path === WIRING_FILE || citedBy(await readAtlas(workspace)).includes(path);
  const file = join(workspace.root, path);
  const stat = isCited ? statSync(file, { throwIfNoEntry: false }) : undefined;
  if (!stat?.isFile() || !isInside(realpathSync(file), project.root)) {
    throw new AssayError('no-such-file', 'The Atlas cites no such file.');
  }
  if (stat.size > MAX_FILE_BYTES) throw new AssayError('too-large', `${path} is too large to show here.`);
  return { text: readFileSync(file, 'utf8') };
}

function citedBy({ nodes }: Atlas): string[] {
  return nodes.flatMap(({ contract, faults }) => [
    ...(contract?.files ?? []),
    ...faults.flatMap(({ at }) => at?.file ?? []),
  ]);
}
