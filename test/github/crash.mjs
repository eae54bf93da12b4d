// Preloaded into a wave, this kills it with SIGKILL at the first point where no earlier wave was killed: just before a
// write to GitHub or the remote, or just after it, before Assay has heard the answer. A read changes nothing there.
import childProcess from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const seen = readFileSync(process.env.CRASH_LOG, 'utf8');
const phase = seen.includes('after PUT') ? 'merged' : 'open';

function reach(point) {
  const line = `${phase}: ${point.replace(/[0-9a-f]{40}|a-[0-9a-f]{8}/g, 'ID')}\n`;
  if (seen.includes(line)) return;
  appendFileSync(process.env.CRASH_LOG, line);
  process.kill(process.pid, 'SIGKILL');
}

const { fetch } = globalThis;
globalThis.fetch = async (url, options) => {
  if (options.method === 'GET') return fetch(url, options);
  const call = `${options.method} ${new URL(url).pathname.replace('/repos/acme/widgets', '')}`;
  reach(`before ${call}`);
  const response = await fetch(url, options);
  reach(`after ${call}`);
  return response;
};

const { spawn } = childProcess;
childProcess.spawn = (command, args, options) => {
  const call = command === 'git' && args.includes('push') && `push ${args.at(-1)}`;
  if (call) reach(`before ${call}`);
  const child = spawn(command, args, options);
  if (call) child.prependListener('close', () => reach(`after ${call}`));
  return child;
};
syncBuiltinESMExports();
