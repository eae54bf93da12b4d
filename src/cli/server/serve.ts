import { reviveWatchdog } from '../../fleet/watchdog/heartbeat.ts';
import { checkedSettings, type PipelineSettings } from '../../server/pipelines.ts';
import { startServer } from '../../server/server.ts';
import { interruptSignal } from '../interrupt.ts';
import { printAside, type Reporting, report } from '../ui/output.ts';
import { printable, style } from '../ui/style.ts';
import { openInBrowser } from './browser.ts';

type Flags = Reporting & PipelineSettings & { port: number; open?: boolean; work?: boolean };

export async function serve(flags: Flags): Promise<void> {
  const given = process.env.ASSAY_TOKEN || undefined;
  const options = { ...checkedSettings(flags), folder: process.cwd(), token: given, signal: interruptSignal() };
  const { url, token, link } = await startServer({ ...options, onNotice: (text) => printAside(printable(text)) });
  if (flags.work) reviveWatchdog(process.argv[1] ?? '');
  // A token that the user chose outlives this run, so it is kept out of logs.
  const shown = given && !process.stdout.isTTY ? { url, link: url } : { url, link, token };
  const signIn = shown.token ? 'The link signs a browser in.' : 'The page asks for ASSAY_TOKEN.';
  const lines = [
    `Dashboard  ${style.bold(shown.link)}`,
    `REST       ${url}, with "Authorization: Bearer ${given ? '$ASSAY_TOKEN' : token}"`,
    `Queue      ${flags.work ? 'this server runs queued tasks' : 'this server does not run queued tasks. Add --work for that.'}`,
    style.dim(`${signIn} Ctrl-C stops the server.`),
  ];
  report(flags, shown, () => lines.join('\n'));
  if (flags.open) openInBrowser(link);
}
