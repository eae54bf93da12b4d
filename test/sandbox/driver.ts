// Stands in for the kernel where a test needs a process of its own: to kill, or to run as another user.
import { text } from 'node:stream/consumers';
import { Project } from '../../src/kernel/project.ts';
import { withScratch } from '../../src/kernel/scratch.ts';
import { openSandbox } from '../../src/sandbox/open.ts';
import { processHooks } from '../../src/util/process-hooks.ts';

processHooks.atExit = (tidy) => process.once('exit', tidy);
const { policy, script, grant, uid } = JSON.parse(await text(process.stdin));
if (uid !== undefined) {
  process.setgroups([]);
  process.setgid(uid);
  process.setuid(uid);
}
const sandbox = await openSandbox(await Project.open(), policy);
await withScratch('layer', async (layer) => {
  const mounts = grant.mounts.map((mount) => (mount.access === 'copy-on-write' ? { ...mount, layer } : mount));
  console.error('opened');
  const running = await sandbox.start(['sh', '-c', script], { ...grant, mounts }, { input: '' });
  running.stdout.pipe(process.stdout);
  running.stderr.pipe(process.stderr);
  console.log(JSON.stringify(await running.ended));
});
