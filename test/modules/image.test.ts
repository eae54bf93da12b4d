import { chmodSync, existsSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { findProgram } from '../../src/util/programs.ts';
import { Podman } from '../support/podman.ts';
import { Rig, writeFiles } from '../support/rig.ts';
import { build, byTests, cases, doubles, json, judged, wiring } from './workspace.ts';

const podman = new Podman();
afterAll(() => podman.remove());

test("a module runs on its image where an engine has it, and otherwise says that the host's toolchain ran", async () => {
  const rig = new Rig({
    ...wiring('m'),
    ...byTests('m', {
      'toolchain.json': json({ image: 'localhost/module-node', test: ['node', '--test', 'tests/'] }),
      'run.js': 'export const double = ({ n }) => ({ n: n * 2, fromImage: process.env.FROM_IMAGE });\n',
    }),
    'heldout/m/conformance.json': cases(doubles(8)),
  });
  Object.assign(rig.env, podman.env, { DOCKER_HOST: `unix://${rig.base}/no-engine.sock` });
  const [asked, counter] = [join(rig.base, 'asked'), join(rig.base, 'counting/podman')];
  writeFiles(rig.base, { 'counting/podman': `#!/bin/sh\n: > ${asked}\nexec ${findProgram('podman')} "$@"\n` });
  chmodSync(counter, 0o755);
  rig.env.PATH = `${dirname(counter)}:${rig.env.PATH}`;
  const predicate = async () =>
    JSON.parse(atob(JSON.parse((await rig.ok('module', 'receipt', 'm')).stdout).payload)).predicate;

  const { stdout } = await rig.ok('module', 'build');
  expect(stdout).toContain(`on the host's node ${process.versions.node}`);
  expect(stdout).toContain('no container engine has localhost/module-node');
  expect((await predicate()).steps).toContainEqual({
    step: 'image',
    status: 'unavailable',
    note: expect.stringContaining("the host's toolchain ran"),
  });

  const image = await podman.importImage('module-node');
  expect((await build(rig)).m).toMatchObject({ verdict: 'admitted', cached: false, runtime: { image } });
  expect((await predicate()).sandbox).toMatchObject({ kind: 'podman', image });
  expect(judged(await build(rig))).toEqual([]);
  rmSync(asked);
  expect((await build(rig)).m).toMatchObject({ cached: true, runtime: { image } });
  expect(existsSync(asked)).toBe(false);
  expect((await rig.json('module', 'call', 'm.double', '{"n": 1}')).out).toEqual({ n: 2, fromImage: 'yes' });

  await podman.run('untag', image);
  expect((await build(rig)).m).toMatchObject({ cached: true, missingImage: 'localhost/module-node' });
});
