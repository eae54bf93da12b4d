// Preloaded into a wave, this kills it with SIGKILL at its Nth durable step: just before or just after a log commit, a
// rename into the store, or a git call that writes a ref or the checkout. With N of 0 it only counts them.
import childProcess from 'node:child_process';
import fs from 'node:fs';
import { createRequire, syncBuiltinESMExports } from 'node:module';
import 'libsql';

const fatal = Number(process.env.CRASH_AT);
let steps = 0;

function step() {
  if (++steps === fatal) process.kill(process.pid, 'SIGKILL');
}

// The bundle has its own copy of libsql's scripts, and shares only the native part.
const loaded = Object.values(createRequire(import.meta.url).cache);
const native = loaded.find(({ exports }) => exports.databaseExecSync).exports;
const { databaseExecSync } = native;
native.databaseExecSync = function (sql) {
  const result = databaseExecSync.call(this, sql);
  if (sql === 'COMMIT') step();
  return result;
};

const { renameSync } = fs;
fs.renameSync = (from, to) => {
  renameSync(from, to);
  // Only the first command after a build keeps compiled code, so that would be counted in one run and not the next.
  if (!String(to).includes('/../compiled/')) step();
};

const { spawn } = childProcess;
childProcess.spawn = (command, args, options) => {
  const child = spawn(command, args, options);
  if (command === 'git' && args.some((arg) => ['update-ref', 'merge', 'add'].includes(arg))) {
    // First while git is still at work, then once it is done and Assay has not yet heard.
    setImmediate(step);
    child.prependListener('close', step);
  }
  return child;
};

syncBuiltinESMExports();
process.on('exit', () => fs.writeSync(2, `\nsteps: ${steps}\n`));
