// Times whole processes. Contenders take turns in one run, so that a slow minute slows them all.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

export const ASSAY = join(import.meta.dirname, '../dist/bundle/assay.js');
export const PEERS = join(import.meta.dirname, 'node_modules');

const root = mkdtempSync(join(tmpdir(), 'assay-bench-'));
process.on('exit', () => spawnSync('sh', ['-c', 'chmod -R u+rwX "$0"; rm -rf "$0"', root]));

// Built from nothing: a variable such as NODE_EXTRA_CA_CERTS would slow every Node start and flatter each ratio.
export const ENV = {
  PATH: `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`,
  HOME: folder({ '.gitconfig': '[user]\nname = Bench\nemail = bench@example.invalid\n[gc]\nauto = 0\n' }),
  ASSAY_HOME: folder(),
  LANG: 'C.UTF-8',
};

export function writeFiles(dir, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
  return dir;
}

export function folder(files = {}) {
  return writeFiles(mkdtempSync(join(root, 'f-')), files);
}

/** Runs a command that must succeed, and returns what it printed. */
export function run([command, ...args], cwd, env = {}) {
  const result = spawnSync(command, args, { cwd, env: { ...ENV, ...env }, encoding: 'utf8', maxBuffer: 2 ** 30 });
  if (result.status !== 0)
    throw new Error(`${[command, ...args].join(' ')} failed\n${result.error ?? ''}${result.stdout}${result.stderr}`);
  return result.stdout;
}

export const assay = (...args) => [process.execPath, ASSAY, ...args];

export function repository(files) {
  const dir = folder(files);
  run(['sh', '-c', 'git init -q -b main && git add -A && git commit -q -m Base'], dir);
  return dir;
}

/**
 * Each contender is a function that prepares one round, untimed, and returns {command, cwd, env}.
 * Gives each one's median milliseconds, and the peak memory in MB of its largest process.
 */
export async function race(contenders, rounds = 5) {
  const samples = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  const peak = join(root, 'peak');
  for (let round = 0; round < rounds; round++) {
    for (const [name, prepare] of Object.entries(contenders)) {
      const { command, cwd = root, env } = await prepare(round);
      const start = performance.now();
      run(['/usr/bin/time', '-f', '%M', '-o', peak, ...command], cwd, env);
      samples[name].push({ ms: performance.now() - start, mb: Number(readFileSync(peak, 'utf8')) / 1024 });
      rmSync(peak);
    }
  }
  const summary = (all) => ({
    ms: all.map(({ ms }) => ms).sort((a, b) => a - b)[all.length >> 1],
    mb: Math.max(...all.map(({ mb }) => mb)),
  });
  return Object.fromEntries(Object.entries(samples).map(([name, all]) => [name, summary(all)]));
}
