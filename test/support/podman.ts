import { execFile, execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, mkdtempSync, realpathSync, statSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { removeFolder } from '../../src/util/files.ts';
import { PYTHON, writeFiles } from './rig.ts';

const TOOLS =
  'sh env cat ls sleep seq yes touch mkdir rm ln head wc sha256sum setsid id chmod true curl git sed sort base64 dirname'.split(
    ' ',
  );
const isRoot = process.getuid() === 0;

// Root on a machine without systemd, as CI is, cannot use Podman's defaults.
const ROOT_SETTINGS = `[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"`;

/** A Podman with its own storage. Add `env` to a rig's, and call `remove` after the last test. */
export class Podman {
  folder = realpathSync(mkdtempSync(join(tmpdir(), 'assay-podman-')));
  env = {
    CONTAINERS_CONF: join(this.folder, 'containers.conf'),
    CONTAINERS_STORAGE_CONF: join(this.folder, 'storage.conf'),
    ...(!isRoot && { XDG_RUNTIME_DIR: process.env.XDG_RUNTIME_DIR }),
  };

  constructor() {
    writeFiles(this.folder, {
      'containers.conf': `${isRoot ? ROOT_SETTINGS : '[engine]'}\nevents_logger = "none"\ntmp_dir = "${this.folder}/tmp"\n`,
      'storage.conf': `[storage]
driver = "overlay"
graphroot = "${this.folder}/images"
rootless_storage_path = "${this.folder}/images"
runroot = "${this.folder}/run"
[storage.options.overlay]
skip_mount_home = "true"
`,
    });
  }

  async run(...args) {
    const env = { PATH: process.env.PATH, HOME: this.folder, ...this.env };
    return (await promisify(execFile)('podman', args, { env })).stdout.trim();
  }

  /** Makes an image of the host's own shell tools, git, `runtime` (node, python or none) and `more`. Returns its id. */
  async importImage(name, runtime = 'node', more = []) {
    const root = join(this.folder, name);
    const programs = [...TOOLS.map((tool) => `/usr/bin/${tool}`), ...more];
    const runtimes = { node: [process.execPath], python: pythonFiles(), none: [] }[runtime];
    const files = [...programs, ...runtimes, ...librariesOf([...programs, ...runtimes])];
    for (const folder of ['usr/local/bin', 'etc', 'tmp']) mkdirSync(join(root, folder), { recursive: true });
    chmodSync(join(root, 'tmp'), 0o1777);
    for (const folder of ['bin', 'lib', 'lib64']) symlinkSync(`usr/${folder}`, join(root, folder));
    if (runtime === 'node') symlinkSync(process.execPath, join(root, 'usr/local/bin/node.link'));
    const archive = `${root}.tar`;
    execFileSync('tar', ['-cf', archive, '-C', root, '--transform=s/node.link$/node/', '.']);
    const paths = [...new Set(files.map((path) => path.replace(/^\/(?=lib)/, '/usr/').slice(1)))];
    execFileSync('tar', ['-rhf', archive, '--hard-dereference', '--exclude=test', '-C', '/', ...paths]);
    return this.run('import', '-q', '--change=ENV=FROM_IMAGE=yes', archive, name);
  }

  async remove() {
    await this.run('rmi', '--all', '--force');
    await removeFolder(this.folder);
  }
}

function pythonFiles() {
  const library = realpathSync(PYTHON).replace('/bin/', '/lib/');
  return [PYTHON, library];
}

function librariesOf(files) {
  const programs = files.filter((path) => statSync(path).isFile());
  return execFileSync('ldd', programs, { encoding: 'utf8' })
    .match(/\/\S+(?= \(0x)/g)
    .map((path) => join(path));
}
