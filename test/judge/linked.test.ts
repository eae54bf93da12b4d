import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { Fleet, script } from '../support/fleet.ts';
import { Rig } from '../support/rig.ts';

const CRLF = { '.gitattributes': '*.bat eol=crlf\n', 'a.bat': 'a\n', 'b.bat': 'b\n' };

test("lanes and checks get submodules and LFS files from the user's clone, at the commits that the tree names", async () => {
  const sees = 'grep -qx pinned lib/version && grep -qx deep lib/inner/depth && grep -q weights model.bin';
  const fleet = await Fleet.cheap({
    run: `${sees} && ! test -e unused/depth && ! grep -q weights copy.txt && test -z "$(git status --short)"`,
    top: 'examiner = false',
    more: '[setup]\nabsent = ["unused"]',
  });
  const addTo = (rig, path, from) => rig.git('-c', 'protocol.file.allow=always', 'submodule', 'add', from.dir, path);
  const [inner, lib] = [Rig.repo({ depth: 'deep\n' }), Rig.repo({ version: 'pinned\n', ...CRLF })];
  addTo(lib, 'inner', inner);
  lib.commit();
  addTo(fleet, 'lib', lib);
  addTo(fleet, 'unused', inner);
  fleet.git('lfs', 'install', '--local');
  fleet.first = fleet.commit({ '.gitattributes': '*.bin filter=lfs -text\n', 'model.bin': 'weights\n' });

  const { stdout } = await fleet.assay('doctor');
  expect(stdout).toMatch(/lib\/inner is a submodule whose commit your checkout lacks.*git submodule update/s);
  fleet.git('-c', 'protocol.file.allow=always', 'submodule', 'update', '--init', '--recursive');
  execFileSync('git', ['commit', '-qam', 'Ahead'], {
    cwd: `${fleet.write({ 'lib/version': 'ahead\n' }).dir}/lib`,
    env: fleet.env,
  });

  // A pointer outside LFS would land as a pointer, so it is judged as one.
  const work = `${sees} && git show HEAD:model.bin > copy.txt && echo more weights > new.bin`;
  await fleet.ok('do', '--proof', 'unchanged', script(work));
  expect(fleet.git('show', '--format=', '--name-only', 'main').split('\n')).toEqual(['copy.txt', 'new.bin']);
  expect(fleet.git('show', 'main:new.bin')).toContain('oid sha256:');

  const half = script('echo more > more.txt; echo edited | tee -a lib/inner/depth lib/a.bat; rm lib/version');
  const { stdout: refused } = await fleet.assay('do', '--proof', 'unchanged', '--attempts', '1', half);
  expect(new Set(refused.match(/\S+(?= lies in a submodule)/g))).toEqual(
    new Set(['lib/a.bat', 'lib/inner/depth', 'lib/version']),
  );
});
