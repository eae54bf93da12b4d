import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { homedir } from 'node:os';
import type { Project } from '../kernel/project.ts';
import { messageOf } from '../util/errors.ts';
import { timeLimit } from '../util/timers.ts';

const TIMEOUT_SECONDS = 10;

export interface Notice {
  event: 'needs-person' | 'wave-ended' | 'secret-found';
  task?: string;
  /** One sentence. Chat services show this field. */
  text: string;
  /** An agent's words, so they stay out of `text`, where a chat service would obey their markup. */
  question?: string;
}

/**
 * Tells the user's webhook or command, and returns what went wrong in doing so.
 * Both come from the environment: a webhook's address is a secret, and no repository may choose what runs on the host.
 */
export async function notify(project: Project, notice: Notice): Promise<string[]> {
  const { ASSAY_NOTIFY_URL: url, ASSAY_NOTIFY_COMMAND: command } = process.env;
  const body = JSON.stringify({ format: 1, project: project.root, ...notice });
  const results = await Promise.allSettled([url && post(url, body), command && feed(command, body)]);
  return results.flatMap((result) =>
    result.status === 'rejected' ? [`A notice was not sent: ${messageOf(result.reason)}`] : [],
  );
}

async function post(url: string, body: string): Promise<void> {
  const request = {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body,
    signal: timeLimit(TIMEOUT_SECONDS),
  };
  const response = await fetch(url, request).catch(() => {
    // The reason would quote the address.
    throw new Error('ASSAY_NOTIFY_URL could not be reached.');
  });
  await response.body?.cancel();
  if (!response.ok) throw new Error(`ASSAY_NOTIFY_URL answered ${response.status}.`);
}

async function feed(command: string, body: string): Promise<void> {
  // Not in the checkout, where a relative path could name a script that an agent wrote.
  const child = spawn('sh', ['-c', command], {
    cwd: homedir(),
    stdio: ['pipe', 'ignore', 'ignore'],
    signal: timeLimit(TIMEOUT_SECONDS),
  });
  child.stdin.on('error', () => {}).end(`${body}\n`);
  const [code] = await once(child, 'exit').catch(() => []);
  if (code !== 0) throw new Error('ASSAY_NOTIFY_COMMAND failed.');
}
