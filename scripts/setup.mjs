// Installs what a fresh clone lacks; with --tests or --bench, what those need too. It uses nothing but Node itself.
import { spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline/promises';

// Each Debian package, with a command that succeeds once it is there.
const TO_RUN = { git: 'git --version', bubblewrap: 'bwrap --version' };
const TO_TEST = {
  'python3-pip': '/usr/bin/python3 -m pip --version',
  'python3-pytest': '/usr/bin/python3 -c "import pytest"',
  'python3-pytest-rerunfailures': '/usr/bin/python3 -c "import pytest_rerunfailures"',
  'python3-django': '/usr/bin/python3 -c "import django"',
  'python3-venv': '/usr/bin/python3 -c "import ensurepip"',
  'python3-poetry': '/usr/bin/python3 -c "import poetry.console"',
  tox: '/usr/bin/python3 -c "import tox"',
  'git-lfs': 'git lfs version',
  'python3-pandas': '/usr/bin/python3 -c "import pandas"',
  'golang-go': 'go version',
  'python3-wheel': '/usr/bin/python3 -c "import setuptools, wheel"',
  make: 'make --version',
  openssl: 'openssl version',
  curl: 'curl --version',
  podman: 'podman --version',
  runc: 'PATH=$PATH:/usr/sbin runc --version',
  catatonit: 'catatonit --version',
  chromium: 'command -v chromium',
  postgresql: 'ls /usr/lib/postgresql/*/bin/postgres',
  'redis-server': 'redis-server --version',
  'mariadb-server-core': 'PATH=$PATH:/usr/sbin mariadbd --version',
  'mariadb-client-core': 'mariadb --version',
  'php-cli': 'php --version',
  cargo: 'cargo --version',
  cmake: 'cmake --version',
  'ruby-rspec': 'rspec --version',
  'ruby-minitest': 'ruby -e "require %q(minitest)"',
  'ruby-bundler': 'bundle --version',
  maven: 'mvn --version',
  'default-jdk-headless': 'javac --version',
  gradle: 'test -x /usr/bin/gradle',
  junit4: 'ls /usr/share/maven-repo/junit/junit/4.x',
  junit5: 'ls /usr/share/java/junit-jupiter-api.jar',
  'libsurefire-java': 'ls /usr/share/maven-repo/org/apache/maven/plugins/maven-surefire-plugin',
  'libmaven-compiler-plugin-java': 'ls /usr/share/maven-repo/org/apache/maven/plugins/maven-compiler-plugin',
  'libmaven-resources-plugin-java': 'ls /usr/share/maven-repo/org/apache/maven/plugins/maven-resources-plugin',
  uidmap: 'command -v newuidmap',
};
const TO_BENCH = {
  time: '/usr/bin/time true',
  python3: '/usr/bin/python3 --version',
  'g++': 'g++ --version',
  make: 'make --version',
  cargo: TO_TEST.cargo,
  chromium: TO_TEST.chromium,
  postgresql: TO_TEST.postgresql,
};

const succeeds = (command) => spawnSync(command, { shell: true, stdio: 'ignore' }).status === 0;

function stop(message) {
  console.error(message);
  process.exit(1);
}

async function run([command, ...args], cwd) {
  const [status] = await once(spawn(command, args, { cwd, stdio: 'inherit' }), 'exit').catch(() => []);
  if (status !== 0) stop(`${command} ${args.join(' ')} failed.`);
}

async function userAgrees(question) {
  if (!process.stdin.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${question} [y/N] `);
  terminal.close();
  return /^y/i.test(answer);
}

async function installSystemPackages(wanted) {
  const missing = Object.keys(wanted).filter((name) => !succeeds(wanted[name]));
  if (missing.length === 0) return;
  if (!succeeds('apt-get --version')) stop(`Install these, then try again: ${missing.join(', ')}`);
  const sudo = process.getuid() === 0 ? [] : ['sudo'];
  const install = [...sudo, 'apt-get', 'install', '-y', '--no-install-recommends', ...missing];
  if (sudo.length > 0 && !(await userAgrees(`Run "sudo apt-get update" and "${install.join(' ')}"?`))) {
    stop(`Run this, then try again: ${install.join(' ')}`);
  }
  await run([...sudo, 'apt-get', 'update']);
  await run(install);
}

async function installNpmPackages(folder, flags = []) {
  const stamp = join(folder, 'node_modules', '.installed-from');
  const lock = createHash('sha256')
    .update(readFileSync(join(folder, 'package-lock.json')))
    .digest('hex');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === lock) return;
  await run(['npm', 'ci', '--include=dev', '--no-audit', '--no-fund', ...flags], folder);
  writeFileSync(stamp, lock);
}

/** For a program that Debian lacks, or a test of conda's own build of one. */
async function installCondaPackage(name, spec) {
  const prefix = join(process.cwd(), 'node_modules/.cache', `conda-${name}`);
  if (existsSync(join(prefix, 'bin', name))) return;
  if (!succeeds('micromamba --version')) stop('Install micromamba, then try again.');
  const options = ['--quiet', '--yes', '--prefix', prefix, '--override-channels', '-c', 'conda-forge'];
  await run(['micromamba', 'create', ...options, spec]);
}

async function installClusterServers() {
  await installCondaPackage('temporal', 'temporalio-cli=1.7');
  await installCondaPackage('weed', 'seaweedfs');
}

process.chdir(join(import.meta.dirname, '..'));
const forTests = process.argv.includes('--tests');
const forBench = process.argv.includes('--bench');
await installSystemPackages({ ...TO_RUN, ...(forTests && TO_TEST), ...(forBench && TO_BENCH) });
await installNpmPackages('.', ['--ignore-scripts']);
if (forTests) {
  const tools = readdirSync('test/tools').map((name) => installNpmPackages(join('test/tools', name)));
  await installCondaPackage('python', 'python=3.12');
  await installCondaPackage('uv', 'uv');
  await installClusterServers();
  await Promise.all(tools);
}
if (forTests && process.env.TESTS === 'full') {
  await installSystemPackages({ 'libgtest-dev': 'ls /usr/include/gtest' });
  await installCondaPackage('gradle', 'gradle=8');
  await installCondaPackage('kotlinc', 'kotlin=2.2');
}
// LangGraph's SQLite driver is compiled where no binary can be fetched. Node's own headers save a second download.
const nodePrefix = join(process.execPath, '../..');
if (existsSync(join(nodePrefix, 'include/node/node.h'))) process.env.npm_config_nodedir ??= nodePrefix;
if (forBench) {
  await installNpmPackages('bench');
  await installNpmPackages('test/tools/cluster');
  await installClusterServers();
}
