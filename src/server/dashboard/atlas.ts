import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, posix, relative } from 'node:path';
import { splitRecords } from '../../kernel/git/run.ts';
import type { Project } from '../../kernel/project.ts';
import { type Atlas, readAtlas } from '../../modules/atlas.ts';
import { SCENARIOS_FILE, WIRING_FILE } from '../../modules/names.ts';
import { workspaceIn } from '../../modules/workspace.ts';
import { AssayError, tolerating } from '../../util/errors.ts';
import { isInside } from '../../util/files.ts';
import { type ErrorReply, failureOf } from '../failure.ts';
import type { OpenProject } from './projects.ts';

const MAX_FILE_BYTES = 2 ** 20;

/** A project with no wiring, or with wiring that cannot be read, is an ordinary thing to show. */
export type AtlasView = ((Atlas & { error?: never }) | ErrorReply) & {
  /** Each by its folder from the project's root, whose own is empty. */
  workspaces: string[];
  workspace: string;
};

/** Without `wanted`, the workspace that the server was started in, or else the first. */
export async function atlasView({ project, folder }: OpenProject, wanted?: string): Promise<AtlasView> {
  const near = tolerating(['no-wiring'], () => workspaceIn(project, folder).path);
  const workspaces = await workspacesOf(project, near);
  const workspace = workspaces.find((path) => path === wanted) ?? near ?? workspaces[0] ?? '';
  try {
    return { ...(await readAtlas(workspaceIn(project, join(project.root, workspace)))), workspaces, workspace };
  } catch (error) {
    if (error instanceof AssayError) return { ...failureOf(error), workspaces, workspace };
    throw error;
  }
}

async function workspacesOf({ repository, root }: Project, near: string | undefined): Promise<string[]> {
  const paths = repository
    ? splitRecords(await repository.git(['ls-files', '-z', '--cached', '--others', '--exclude-standard']))
    : [];
  const wirings = paths.filter((path) => posix.basename(path) === WIRING_FILE && existsSync(join(root, path)));
  const folders = wirings.map((path) => posix.dirname(path).replace(/^\.$/, ''));
  return [...new Set(near === undefined ? folders : [near, ...folders])].sort();
}

/** Only a file that the Atlas cites can be read this way. `path` is from the project's root. */
export async function citedFile({ project }: OpenProject, path: string): Promise<{ text: string }> {
  const file = join(project.root, path);
  const workspace = tolerating(['no-wiring'], () => workspaceIn(project, dirname(file)));
  const inside = workspace ? relative(workspace.root, file) : '';
  const isCited =
    workspace &&
    ([WIRING_FILE, SCENARIOS_FILE].includes(inside) || citedBy(await readAtlas(workspace)).includes(inside));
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
