// npm runs this to make the package from its source. For a global install from git, npm needs two things put right.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');
const { npm_config_global, npm_config_global_prefix, npm_package_name, _PACOTE_NO_PREPARE_ } = process.env;

// It leaves out the tools that the build needs.
if (!existsSync(join(root, 'node_modules/esbuild'))) {
  const flags = ['--global=false', `--prefix=${root}`, '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'];
  execFileSync('npm', ['ci', ...flags], { cwd: root, stdio: 'inherit' });
}

// It links the package's place to this temporary clone, unpacks through the link, and then deletes the clone.
if (npm_config_global === 'true' && _PACOTE_NO_PREPARE_) {
  const place = join(npm_config_global_prefix, 'lib/node_modules', npm_package_name);
  if (existsSync(place) && realpathSync(place) === root) {
    unlinkSync(place);
    mkdirSync(place);
  }
}

await import('./build.mjs');
