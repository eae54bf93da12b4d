import { lstatSync, readFileSync, rmSync } from 'node:fs';
import { join, posix } from 'node:path';
import { type Digest, sha256 } from '../../kernel/digest.ts';
import { readFileAt } from '../../kernel/git/trees.ts';
import { fileDigest } from '../../kernel/receipts/file.ts';
import { foldersAbove, writeAtomically } from '../../util/files.ts';
import { parseManifest } from '../formats/manifest.ts';
import { nodeNamed } from '../inspect.ts';
import { type ArtifactId, artifactId, MANIFEST_FILE } from '../names.ts';
import { isImplementation } from '../read/claims.ts';
import { diskReader } from '../read/disk.ts';
import type { ModulePair } from '../read/identity.ts';
import { tidy } from '../read/snapshot.ts';
import { readSources } from '../read/sources.ts';
import { requireReadable } from '../reason.ts';
import { own } from '../values.ts';
import type { Workspace } from '../workspace.ts';
import { Ledger, type LedgerEntry, requireLive } from './ledger.ts';
import { findArtifact } from './pin.ts';

export interface Checkout {
  artifact: ArtifactId;
  folder: string;
  /** Files that were written or removed, from the workspace's root. */
  changed: string[];
  /** Files whose content would have been lost. With any of these, nothing was touched. */
  inTheWay: string[];
}

/** Writes an artifact, by default the live one, to the module's folder. It replaces only what git or the ledger has. */
export function checkout(workspace: Workspace, name: string, prefix?: string): Promise<Checkout> {
  const artifact = prefix === undefined ? requireLive(workspace, name).artifact : findArtifact(workspace, name, prefix);
  const spare = [...writtenByAssay(workspace, name), ...digestsIn(workspace, new Ledger(workspace).entries(name))];
  return writeArtifact(workspace, name, artifact, new Set(spare));
}

export function digestsIn({ project }: Workspace, entries: LedgerEntry[]): Digest[] {
  const files = entries.flatMap(({ artifact }) => Object.values(project.store.getJson(artifact).files));
  return files.map(({ digest }) => digest);
}

/** A file may be replaced if it is as the last commit has it, or if its digest is `spare`. */
export async function writeArtifact(
  workspace: Workspace,
  name: string,
  artifact: ModulePair['artifact'],
  spare: ReadonlySet<Digest>,
): Promise<Checkout> {
  const { store } = workspace.project;
  const { folder, files } = requireReadable(readSources(nodeNamed(workspace, name), await diskReader(workspace)));
  const manifestBytes = files.get(MANIFEST_FILE)?.bytes ?? Buffer.alloc(0);
  const manifest = parseManifest({ file: `${folder}/${MANIFEST_FILE}`, bytes: manifestBytes });
  const wanted = store.getJson(artifact).files;
  const root = join(workspace.root, folder);
  const isAsWanted = (path: string) => {
    const [now, then] = [files.get(path), own(wanted, path)];
    if (!now || !then) return false;
    return now.executable === Boolean(then.executable) && isSameText(now.bytes, store.get(then.digest), path);
  };
  const present = [...files.keys()].filter((path) => isImplementation(manifest, path));
  const paths = [...new Set([...present, ...Object.keys(wanted)])].filter((path) => !isAsWanted(path)).sort();

  const mayReplace = async (path: string) => {
    if (!isImplementation(manifest, path) || !foldersAreFree(root, path)) return false;
    const stat = lstatSync(join(root, path), { throwIfNoEntry: false });
    if (!stat?.isFile()) return !stat;
    const committed = await committedBytes(workspace, `${folder}/${path}`);
    const bytes = readFileSync(join(root, path));
    return spare.has(sha256(bytes)) || (committed !== undefined && fileDigest(committed) === fileDigest(bytes));
  };
  const inTheWay: string[] = [];
  for (const path of paths) if (!(await mayReplace(path))) inTheWay.push(`${folder}/${path}`);
  if (inTheWay.length > 0) return { artifact: artifactId(artifact), folder, changed: [], inTheWay };
  const digests = paths.flatMap((path) => own(wanted, path)?.digest ?? []);
  noteWritten(workspace, name, digests);
  for (const path of paths) {
    const file = own(wanted, path);
    if (file) writeAtomically(join(root, path), store.get(file.digest), file.executable ? 0o755 : 0o644);
    else rmSync(join(root, path), { force: true });
  }
  return { artifact: artifactId(artifact), folder, changed: paths.map((path) => `${folder}/${path}`), inTheWay };
}

/** A toolchain is stored without its byte-order mark and CRs, and needs no rewriting for that. */
function isSameText(now: Buffer, stored: Buffer, path: string): boolean {
  return now.equals(stored) || (path.endsWith('.json') && tidy(now).equals(stored));
}

function foldersAreFree(root: string, path: string): boolean {
  const isFree = (folder: string) => lstatSync(join(root, folder), { throwIfNoEntry: false })?.isDirectory() !== false;
  return foldersAbove(path).every(isFree);
}

async function committedBytes({ project, path: prefix }: Workspace, path: string): Promise<Buffer | undefined> {
  const head = await project.repository?.findCommit('HEAD');
  return project.repository && head && readFileAt(project.repository, head, posix.join(prefix, path));
}

type LedgerLocation = Pick<Workspace, 'project' | 'root'>;

/** What Assay itself put in a module's folder, which is no edit of the user's. To forget it only makes `fill` more careful. */
export function writtenByAssay({ project, root }: LedgerLocation, name: string): Digest[] {
  return project.memo.get<Digest[]>({ written: name, root }) ?? [];
}

export function noteWritten(workspace: LedgerLocation, name: string, digests: Digest[]): void {
  const all = new Set([...writtenByAssay(workspace, name), ...digests]);
  workspace.project.memo.set({ written: name, root: workspace.root }, [...all]);
}
