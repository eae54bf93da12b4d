// npm runs this to make the package from its source. For a global install from git, npm needs two things put right.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');
const { npm_config_global, npm_config_global_prefix, npm_package_name, _PACOTE_NO_PREPARE_ } = process.env;

function installIn(folder, which) {
  // The run that called this one includes every kind of dependency, which would outrank --omit.
  const { npm_config_include, ...env } = process.env;
  const flags = [which, '--global=false', `--prefix=${folder}`, '--ignore-scripts', '--no-audit', '--no-fund'];
  const { status, error } = spawnSync('npm', ['ci', ...flags], { cwd: folder, env, stdio: 'inherit' });
  if (error) throw error;
  // npm has said why, and a stack trace would bury that.
  if (status !== 0) process.exit(1);
}

// It leaves out the tools that the build needs.
if (!existsSync(join(root, 'node_modules/esbuild'))) installIn(root, '--include=dev');

// It replaces the package's place, dependencies and all, with a link to this clone, which it deletes afterwards.
if (npm_config_global === 'true' && _PACOTE_NO_PREPARE_) {
  const place = join(npm_config_global_prefix, 'lib/node_modules', npm_package_name);
  if (existsSync(place) && realpathSync(place) === root) {
    unlinkSync(place);
    for (const file of ['package.json', 'package-lock.json']) cpSync(join(root, file), join(place, file));
    installIn(place, '--omit=dev');
  }
}

await import('./build.mjs');
