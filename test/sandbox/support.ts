import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, cpSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { build } from 'esbuild';
import { onTestFinished } from 'vitest';
import { DEFAULT_LIMITS } from '../../src/sandbox/grant.ts';
import { openSandbox } from '../../src/sandbox/open.ts';
import { runToEnd } from '../../src/sandbox/sandbox.ts';
import { Rig, ROOT, writeFiles } from '../support/rig.ts';

export const BUBBLEWRAP = { policy: { sandbox: 'bubblewrap' }, env: {} };
export const EXITED_0 = { kind: 'exited', code: 0 };

export function grantOf({ limits, ...rest } = {}) {
  return { mounts: [], cwd: '/tmp', env: {}, ...rest, limits: { ...DEFAULT_LIMITS, ...limits } };
}

/** Writes executable files. One with no `#!` line is a shell script. */
export function writeScripts(folder, scripts) {
  for (const [path, script] of Object.entries(scripts)) {
    writeFiles(folder, { [path]: script.startsWith('#!') ? script : `#!/bin/sh\n${script}\n` });
    chmodSync(join(folder, path), 0o755);
  }
  return folder;
}

/** Opens the sandbox that `kind` describes, as the rig's user. */
export async function setUp(kind, rig = Rig.repo({ 'private.txt': 'mine' })) {
  Object.assign(rig.env, kind.env);
  if (kind.fakes) rig.env.PATH = `${writeScripts(join(rig.base, 'fakes'), kind.fakes)}:${rig.env.PATH}`;
  const project = await rig.project();
  const sandbox = await openSandbox(project, kind.policy);
  const sh = (script, grant, options) => runToEnd(sandbox, ['sh', '-c', script], grantOf(grant), options);
  return { rig, project, sandbox, sh };
}

/** A server on loopback, as `host:port`. By default it replies with the path and the key that it was sent. */
export async function serve(handler = (request, reply) => reply.end(`${request.url} ${request.headers['x-api-key']}`)) {
  return listen(createServer(handler));
}

export async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  return `127.0.0.1:${server.address().port}`;
}

/** A script that leaves two processes behind, one in a session of its own, and a count of those still on the host. */
export function lingerers() {
  const seconds = `600.${randomInt(2 ** 40)}`;
  const commandOf = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    } catch {
      return '';
    }
  };
  const commands = () => readdirSync('/proc').map(commandOf);
  return {
    script: `setsid sleep ${seconds} & (trap '' TERM HUP; exec sleep ${seconds}) &`,
    sleeping: () => commands().filter((command) => command === `sleep\0${seconds}\0`).length,
    left: () => commands().filter((command) => command.includes(seconds)).length,
  };
}

/** Builds driver.ts in the rig, and returns a function that starts it. */
export async function driverIn(rig) {
  const outfile = join(rig.base, 'driver/dist/bundle/driver.mjs');
  const entryPoints = [join(import.meta.dirname, 'driver.ts')];
  const banner = {
    js: "import{createRequire as r_}from'node:module';const require=r_(import.meta.url);require('libsql');",
  };
  await build({ entryPoints, outfile, banner, bundle: true, format: 'esm', platform: 'node', external: ['libsql'] });
  cpSync(join(ROOT, 'src/sandbox/assets'), join(rig.base, 'driver/dist/assets'), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(rig.base, 'driver/node_modules'));

  return ({ policy = BUBBLEWRAP.policy, grant, under = [], env, ...job }) => {
    const [program, ...args] = [...under, process.execPath, outfile];
    const child = spawn(program, args, { cwd: rig.dir, env: { ...rig.env, ...env } });
    onTestFinished(() => child.kill('SIGKILL'));
    child.stdin.end(JSON.stringify({ policy, grant: grantOf(grant), ...job }));
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].on('data', (chunk) => {
        output[name] += chunk;
      });
    }
    return { child, output, done: once(child, 'close').then(() => output) };
  };
}
