import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { homePath } from '../../src/kernel/home.ts';
import { makeScratch } from '../../src/kernel/scratch.ts';
import { WORKDIR } from '../../src/sandbox/grant.ts';
import { writeFiles } from '../support/rig.ts';
import { setUp } from './support.ts';

function plantSecrets(rig, project) {
  const places = [
    rig.dir,
    rig.env.HOME,
    project.stateDir,
    homePath('config', 'keys'),
    homePath('state', 'lanes/other'),
  ];
  return places.map((folder) => join(writeFiles(folder, { secret: 'LEAKED' }), 'secret'));
}

/** What a sandbox sees of the host's files. */
export function filesSuite(kind) {
  test('keys, state, HOME, the checkout and other lanes are out of sight', async () => {
    const { rig, project, sh } = await setUp(kind);
    const paths = [...plantSecrets(rig, project), '/etc/shadow'];
    const { stdout, stderr } = await sh(`cat ${paths.join(' ')}; ls -A ~`);
    expect(stdout).toBe('');
    expect(stderr.match(/No such file/g)).toHaveLength(paths.length);
  });

  test('they stay out of sight under a folder that is mounted', async () => {
    const { rig, project, sh } = await setUp(kind);
    const paths = plantSecrets(rig, project).map((path) => path.replace(rig.base, '/above'));
    writeFiles(rig.base, { plain: 'seen ' });
    const mounts = [
      { access: 'write', source: rig.base, target: '/above' },
      { access: 'read', source: rig.dir, target: WORKDIR },
    ];
    const script = `cat /above/plain private.txt .git/assay/secret ${paths.join(' ')}; touch /above/repo/new`;
    const { stdout, stderr } = await sh(script, { mounts, cwd: WORKDIR });
    expect(stdout).toBe('seen mine');
    expect(stderr).toContain('Read-only file system');
  });

  test('only writable mounts and scratch folders take writes', async () => {
    const { rig, sh } = await setUp(kind);
    const [read, write] = [rig.folder('read', {}), rig.folder(`it's, "odd"=:`, {})];
    const mounts = [
      { access: 'read', source: read, target: '/read' },
      { access: 'write', source: write, target: '/write' },
    ];
    const script = 'for at in /read /write / /usr /etc /tmp ~ /dev/shm; do touch $at/new && echo $at; done';
    expect((await sh(script, { mounts })).stdout).toBe('/write\n/tmp\n/home/assay\n/dev/shm\n');
    expect(existsSync(join(write, 'new'))).toBe(true);
    expect((await sh('ls -A /tmp/new ~/new /dev/shm/new')).stdout).toBe('');
  });

  test('mounts apply in order, and hidden files and folders are empty', async () => {
    const { rig, sh } = await setUp(kind);
    const work = rig.folder('work', { '.env': 'LEAKED', 'heldout/a': 'LEAKED', 'lib/a': 'work ' });
    const other = rig.folder('other', { a: 'other' });
    const mounts = [
      { access: 'read', source: other, target: `${WORKDIR}/lib` },
      { access: 'read', source: work, target: WORKDIR },
      ...['.env', 'heldout', 'absent', '.env/below'].map((path) => ({
        access: 'hidden',
        target: `${WORKDIR}/${path}`,
      })),
      { access: 'read', source: other, target: `${WORKDIR}/heldout/given` },
    ];
    const { stdout } = await sh('cat .env heldout/a lib/a heldout/given/a', { mounts, cwd: WORKDIR });
    expect(stdout).toBe('work other');
  });

  test('a link that untrusted code left is not followed to mount from it', async () => {
    const { rig, sh } = await setUp(kind);
    const lane = makeScratch('lane');
    symlinkSync(rig.base, join(lane, 'packages'));
    const mounts = [{ access: 'read', source: join(lane, 'packages/repo'), target: WORKDIR }];
    await expect(sh('true', { mounts })).rejects.toMatchObject({ code: 'mount-blocked' });
  });

  layerSuite(kind);
}

export function layerSuite(kind) {
  test('a copy-on-write mount keeps writes in its layer', async () => {
    const { rig, sh } = await setUp(kind);
    const source = rig.folder('deps', { a: 'old', b: 'old', 'c/d': 'kept' });
    const over = (layer) => ({
      mounts: [{ access: 'copy-on-write', source, target: WORKDIR, layer: join(rig.base, layer) }],
      cwd: WORKDIR,
    });
    await sh('printf new > a; rm b', over('first'));
    expect((await sh('cat a b c/d', over('first'))).stdout).toBe('newkept');
    expect((await sh('cat a b', over('second'))).stdout).toBe('oldold');
    expect(readFileSync(join(source, 'a'), 'utf8')).toBe('old');
  });

  test('a link left in a layer is not followed to mount over it', async () => {
    const { rig, sh } = await setUp(kind);
    const source = rig.folder('tree', { 'lib/a': '' });
    const tree = { access: 'copy-on-write', source, target: WORKDIR, layer: join(rig.base, 'layer') };
    await sh('rm -r lib; ln -s /tmp lib', { mounts: [tree], cwd: WORKDIR });
    const mounts = [tree, { access: 'read', source, target: `${WORKDIR}/lib/deps` }];
    await expect(sh('true', { mounts })).rejects.toMatchObject({ code: 'mount-blocked' });
  });
}
