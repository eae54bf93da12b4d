import { execFile } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { promisify } from 'node:util';
import { type Digest, sha256 } from '../../kernel/digest.ts';
import type { Memo } from '../../kernel/memo.ts';
import { stampOf } from '../../sandbox/tools.ts';
import { orElse } from '../../util/errors.ts';

const ASK = 'import site, sys; print("\\n".join(sys.path[1:] + [site.getusersitepackages()]))';
/** Deep enough for each package's own files, and for the record that an installer writes anew. */
const DEPTH = 2;

/** Changes with the packages that the host's Pythons can import, which no id of a module covers. */
export async function hostPackages(pythons: string[], memo: Memo): Promise<Digest> {
  const folders = await Promise.all(pythons.map((python) => packageFolders(python, memo)));
  return sha256([...new Set(folders.flat())].flatMap((folder) => marksIn(folder, DEPTH)).join('\n'));
}

async function packageFolders(python: string, memo: Memo): Promise<string[]> {
  const key = { packageFolders: stampOf(python), user: process.env.PYTHONUSERBASE ?? homedir() };
  const known = memo.get<string[]>(key);
  if (known) return known;
  const { stdout } = await promisify(execFile)(python, ['-I', '-c', ASK], { cwd: '/' });
  const folders = stdout.split('\n').filter((folder) => folder.endsWith('-packages'));
  memo.set(key, folders);
  return folders;
}

function marksIn(folder: string, depth: number): string[] {
  const names = orElse(() => readdirSync(folder), []).filter((name) => name !== '__pycache__');
  return names.flatMap((name) => {
    const path = `${folder}/${name}`;
    const stat = orElse(() => statSync(path));
    if (!stat?.isDirectory()) return `${path} ${stat?.size} ${stat?.mtimeMs}`;
    return depth > 1 ? marksIn(path, depth - 1) : path;
  });
}
