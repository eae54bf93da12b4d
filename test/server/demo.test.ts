import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ASSAY, PYTHON, Rig, until } from '../support/rig.ts';

const IN_A_TERMINAL = 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))';

test('at a terminal the demo offers the dashboard on its result, and still ends with the two commands', async () => {
  const rig = new Rig({ browser: '#!/bin/sh\ncp "$1" "$0.tmp" && mv "$0.tmp" "$0.opened"\n' });
  chmodSync(join(rig.dir, 'browser'), 0o755);
  const env = { ...rig.env, BROWSER: join(rig.dir, 'browser'), TMPDIR: rig.base, NO_COLOR: '1' };
  const demo = spawn(PYTHON, ['-c', IN_A_TERMINAL, process.execPath, ASSAY, 'demo'], { env });
  onTestFinished(() => void demo.kill());
  let shown = '';
  demo.stdout.setEncoding('utf8').on('data', (text) => {
    shown += text;
  });
  await until(() => shown.includes('Open the dashboard on this result?'));
  demo.stdin.write('y\n');
  await until(() => /assay init\s+assay do "[^"]+"\s*$/.test(shown) && existsSync(join(rig.dir, 'browser.opened')));

  const [link, url, token] = /(http:\S+)\/#token=(\S+)/.exec(shown);
  expect(rig.read('browser.opened')).toContain(link);
  const { projects } = await (
    await fetch(`${url}/api/projects`, { headers: { authorization: `Bearer ${token}` } })
  ).json();
  expect(projects).toMatchObject([{ pulse: { counts: { landed: 1, failed: 1 } } }]);
  demo.stdin.write('\x03');
  expect((await once(demo, 'close'))[0]).toBe(0);
});
