import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { makeScratch } from '../../kernel/scratch.ts';
import { writeAtomically } from '../../util/files.ts';
import { printAside } from '../ui/output.ts';

/** The link goes by way of a private file, since every user of the machine can read a command line. */
export function openInBrowser(link: string): void {
  const page = join(makeScratch('sign-in'), 'assay.html');
  writeAtomically(page, `<!doctype html><meta http-equiv="refresh" content="0;url=${link}">`, 0o600);
  const opener = process.env.BROWSER || (process.platform === 'darwin' ? 'open' : 'xdg-open');
  const giveUp = () => printAside('No browser could be started. Open the link yourself.');
  spawn(opener, [page], { stdio: 'ignore', detached: true })
    .on('error', giveUp)
    .on('exit', (code) => code && giveUp())
    .unref();
}
