import { createInterface } from 'node:readline/promises';
import type { Project } from '../../kernel/project.ts';
import { shellWord } from '../../util/shell.ts';
import { interruptSignal } from '../interrupt.ts';
import { openInBrowser } from '../server/browser.ts';
import { print } from '../ui/output.ts';
import { style } from '../ui/style.ts';

/** It asks only at a terminal. If the answer is yes, the server keeps this process alive until Ctrl-C. */
export async function offerDashboard({ root }: Project): Promise<void> {
  if (!process.stdin.isTTY || !process.stdout.isTTY || process.env.CI || !(await agrees())) {
    const later = `ASSAY_HOME=${shellWord(process.env.ASSAY_HOME ?? '')} assay -C ${shellWord(root)} serve --open`;
    return print(style.dim(`To see it in the dashboard: ${later}`));
  }
  const { startServer } = await import('../../server/server.ts');
  const { link } = await startServer({ port: 0, folder: root, signal: interruptSignal() });
  print(`The dashboard is at ${style.bold(link)} until Ctrl-C.`);
  openInBrowser(link);
}

async function agrees(): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const closed = new Promise<string>((resolve) => terminal.on('close', () => resolve('')));
  // Ctrl-C and Ctrl-D both mean no.
  const answer = await Promise.race([terminal.question('\nOpen the dashboard on this result? [y/N] '), closed]).catch(
    () => '',
  );
  terminal.close();
  return /^\s*y/i.test(answer);
}
