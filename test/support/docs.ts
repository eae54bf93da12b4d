import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { ASSAY, ROOT } from './rig.ts';

/** The fenced blocks of one language in a page of the docs, in order. */
export function blocksIn(page, language) {
  const blocks = readFileSync(join(ROOT, page), 'utf8').matchAll(/^```(\S*).*\n([\s\S]*?)^```$/gm);
  return [...blocks].filter((block) => block[1] === language).map((block) => block[2]);
}

/** Runs a block as a reader would, in a shell with `assay` on its PATH. It stops at the first command that fails. */
export async function runInShell(rig, script, env = {}) {
  const bin = join(rig.base, 'bin');
  mkdirSync(bin, { recursive: true });
  if (!existsSync(join(bin, 'assay'))) symlinkSync(ASSAY, join(bin, 'assay'));
  const child = spawn('bash', ['-e', '-c', script], {
    cwd: rig.dir,
    env: { ...rig.env, PATH: `${bin}:${rig.env.PATH}`, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const exited = new Promise((resolve) => child.on('close', resolve));
  const [stdout, stderr, code] = await Promise.all([text(child.stdout), text(child.stderr), exited]);
  return { code, stdout, stderr };
}
