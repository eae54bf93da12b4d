// A project keeps its id when its folder moves, and a copy of the folder gets its own.
// The project holds the id, and a claim in the user's state folder says which one project that id belongs to.

import { mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { orElse } from '../util/errors.ts';
import { writeAtomically } from '../util/files.ts';
import { sha256 } from './digest.ts';
import { homePath } from './home.ts';

const FOLDERS_SEARCHED = 2000;

/** A repository's git directory, or a plain folder. */
export interface ProjectFolder {
  path: string;
  isGit: boolean;
}

interface IdRecord extends ProjectFolder {
  /** What a rename keeps and a copy does not. */
  mark: string;
}

/** Writes nothing, and gives two commands that start at once the same answer. */
export function identify(project: ProjectFolder): string {
  const mark = markOf(project.path);
  const isFree = (id: string, mayTakeOver: (claim: IdRecord) => boolean) => {
    const claim = claimOf(id);
    if (!claim || (claim.path === project.path && claim.mark === mark)) return true;
    if (!mayTakeOver(claim) || (idAt(claim) === id && !isSameFolder(claim.path, project.path))) return false;
    return claim.mark === mark || !findMoved(id);
  };
  const held = idAt(project);
  if (held && isFree(held, () => true)) return held;
  // A plain folder that was made again in the same place goes on with what was stored for it.
  const byPath = sha256(project.path).slice(0, 16);
  if (isFree(byPath, (claim) => !project.isGit && claim.path === project.path)) return byPath;
  return sha256(`${project.path}\0${mark}`).slice(0, 16);
}

export function claimId(id: string, project: ProjectFolder): void {
  const [claim, path] = [JSON.stringify({ ...project, mark: markOf(project.path) }), idPath(project)];
  if (path && idAt(project) !== id) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeAtomically(path, id);
  }
  if (read(claimPath(id)) !== claim) writeAtomically(claimPath(id), claim);
}

/** Whether the project was moved or deleted since it was last opened. */
export function hasLeft(id: string): boolean {
  const claim = claimOf(id);
  return claim !== undefined && markOf(claim.path) !== claim.mark && idAt(claim) !== id;
}

/** Looks for a project's folder around the place where it was last opened. */
export function findMoved(id: string): string | undefined {
  const claim = claimOf(id);
  if (!claim) return undefined;
  const inner = basename(claim.path) === '.git' ? '.git' : '';
  const parent = dirname(inner ? dirname(claim.path) : claim.path);
  for (const top of [parent, dirname(parent)]) {
    for (const folder of foldersUnder(top)) {
      const path = join(folder, inner);
      if (markOf(path) === claim.mark && idAt({ ...claim, path }) === id) return folder;
    }
  }
  return undefined;
}

/** The nearest first, and only so many. */
function* foldersUnder(top: string): Generator<string> {
  const found = [top];
  for (const folder of found) {
    yield folder;
    const entries = found.length < FOLDERS_SEARCHED && orElse(() => readdirSync(folder, { withFileTypes: true }));
    for (const entry of entries || []) {
      if (entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name)) found.push(join(folder, entry.name));
    }
  }
}

/** Assay writes nothing into a plain folder, so its id is kept under its mark. Without a birth time, marks recur. */
function idPath({ path, isGit }: ProjectFolder): string | undefined {
  if (isGit) return join(path, 'assay', 'id');
  const mark = markOf(path);
  return mark && !mark.endsWith('-0') ? homePath('state', 'marks', mark) : undefined;
}

function idAt(project: ProjectFolder): string | undefined {
  return read(idPath(project))?.match(/^[0-9a-f]{16}$/)?.[0];
}

function claimPath(id: string): string {
  return homePath('state', 'claims', id);
}

function claimOf(id: string): IdRecord | undefined {
  return orElse(() => JSON.parse(readFileSync(claimPath(id), 'utf8')));
}

function markOf(path: string): string | undefined {
  const stat = orElse(() => statSync(path, { bigint: true, throwIfNoEntry: false }));
  return stat && `${stat.ino}-${stat.birthtimeNs}`;
}

/** As through a link that was left behind. A file system's snapshot has the same mark, on another device. */
function isSameFolder(a: string, b: string): boolean {
  return markOf(a) === markOf(b) && statSync(a).dev === statSync(b).dev;
}

function read(path: string | undefined): string | undefined {
  return path && orElse(() => readFileSync(path, 'utf8'));
}
