import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { nodePin } from '../../src/languages/javascript/pin.ts';
import { versionIn } from '../../src/languages/shared/pin.ts';
import { Rig, writeFiles } from '../support/rig.ts';

/** This Node, under another version's number. */
function install(rig, prefix, version) {
  writeFiles(join(rig.env.HOME, prefix), {
    'bin/node': `#!/bin/sh\n[ "$1" = --version ] && echo v${version} || CHOSEN=${version} exec ${process.execPath} "$@"\n`,
    'lib/node_modules/private/index.js': '',
  });
  chmodSync(join(rig.env.HOME, prefix, 'bin/node'), 0o755);
}
const versionNote = async (rig) => (await rig.json('doctor')).findings.find(({ subject }) => subject === 'version');

test("checks and lanes get the base's Node from a version manager, without the user's packages", async () => {
  const rig = Rig.repo({ '.nvmrc': '\uFEFFv98\r\n', 'lib.js': '' });
  install(rig, '.nvm/versions/node/v98.2.0', '98.2.0');
  install(rig, '.local/share/fnm/node-versions/v98.10.1/installation', '98.10.1');
  install(rig, '.nvm/versions/node/v99.0.0', '99.0.0');
  const seen = 'node --version; ls $(dirname $(command -v node))/..';
  const agent = join(rig.base, 'agent');
  writeFiles(rig.base, {
    agent: `#!/usr/bin/env node\nrequire('node:child_process').execSync('{ echo own $CHOSEN; ${seen}; } > seen.txt; echo 99 > .nvmrc');\n`,
  });
  chmodSync(agent, 0o755);
  const check = 'node lib.js && node --version | grep v98.10.1';
  rig.commit({
    'assay.toml': `agent = "mine"\n[[check]]\nname = "test"\nrun = "${check}"\n[agents.mine]\ncommand = ["${agent}"]\n`,
  });
  expect(await versionNote(rig)).toMatchObject({ status: 'ok', message: 'node 98.10.1, as .nvmrc asks' });

  await rig.ok('do', 'Look', '--proof', 'unchanged', '--may-edit', '.nvmrc');
  expect(rig.git('show', 'main:seen.txt')).toBe('own\nv98.10.1\nbin');
});

test('doctor says where the version that the project names is not installed', async () => {
  const rig = Rig.repo({ '.node-version': '97.1.0\n', 'assay.toml': '[[check]]\nname = "test"\nrun = "node -e 0"\n' });
  install(rig, '.nvm/versions/node/v97.10.0', '97.10.0');
  expect(await versionNote(rig)).toMatchObject({
    status: 'warning',
    message: `.node-version asks for node 97.1.0, but the checks run on ${process.versions.node}.`,
  });
});

test.each([
  ['.nvmrc', '# ours\n22.1 # why\n', '22.1'],
  ['.nvmrc', 'lts/Iron', '20'],
  ['.nvmrc', 'lts/*', undefined],
  ['.nvmrc', '../../../.ssh', undefined],
  ['.tool-versions', 'ruby 3.3.0\nnodejs 22.3.0 20.0.0\n', '22.3.0'],
  ['mise.toml', '[tools]\nnode = "24"\n', '24'],
])('%s with %j names %s', (name, text, version) => {
  expect(versionIn(nodePin, name, text)).toBe(version);
});
