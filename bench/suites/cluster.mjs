// Agents and checks here wait and do not compute, so that one machine can stand for many.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGES, startTemporal } from '../../test/support/cluster-servers.mjs';
import { ASSAY, assay, ENV, folder, race, repository, run } from '../measure.mjs';

const LANES = 2;
const policyOf = (agent, check) => `agent = "a"
[[check]]
name = "test"
run = "sleep ${check}"
[agents.a]
command = ["sh", "-c", "cat > /dev/null; sleep ${agent}; echo done > $(mktemp -u XXXXXXXX)"]
`;
const backlogOf = (count) => '[[task]]\nprompt = "Add a file"\nproof = "unchanged"\n'.repeat(count);

function homeWithPackages() {
  const home = folder();
  mkdirSync(join(home, 'cache/cluster'), { recursive: true });
  symlinkSync(PACKAGES, join(home, 'cache/cluster/node_modules'));
  return home;
}

async function startWorker(address, env) {
  const args = [ASSAY, 'worker', '--cluster', address, '--lanes', `${LANES}`];
  const child = spawn(process.execPath, args, { env: { ...ENV, ...env, ASSAY_HOME: homeWithPackages() } });
  let said = '';
  child.stderr.on('data', (text) => {
    said += text;
  });
  while (!said.includes('git add')) await once(child.stderr, 'data');
  return { child, enrol: /^cat > .*^git add [^\n]*/ms.exec(said)[0] };
}

/** With no workers, it is a wave on this machine. */
async function timeWave(temporal, { workers: count, tasks, policy, lanes }) {
  const dir = repository({ 'assay.toml': policy });
  const env = { ASSAY_BLOBS: folder(), TEMPORAL_NAMESPACE: temporal.free.pop(), ASSAY_HOME: homeWithPackages() };
  run(assay('init'), dir, env);
  run(['sh', '-c', 'git add -A && git commit -q -m Keys'], dir);
  const workers = await Promise.all(Array.from({ length: count }, () => startWorker(temporal.address, env)));
  for (const { enrol } of workers) run(['sh', '-c', enrol], dir);
  run(assay('task', 'import', join(folder({ 'tasks.toml': backlogOf(tasks) }), 'tasks.toml')), dir, env);
  const where = [...(count > 0 ? ['--cluster', temporal.address] : []), ...(lanes ? ['--lanes', `${lanes}`] : [])];
  const times = join(folder(), 'times');
  const command = ['/usr/bin/time', '-f', '%U %S', '-o', times, ...assay('wave', ...where)];
  try {
    const { wave } = await race({ wave: () => ({ command, cwd: dir, env }) }, 1);
    const [user, system] = readFileSync(times, 'utf8').split(' ').map(Number);
    return { ...wave, cpuMs: (user + system) * 1000 };
  } finally {
    await Promise.all(workers.map(({ child }) => child.kill('SIGKILL') && once(child, 'exit')));
  }
}

export default async function* () {
  const free = ['a', 'b', 'c', 'd'];
  const temporal = { ...(await startTemporal(folder(), free)), free };
  try {
    const waiting = { tasks: 32, policy: policyOf(10, 1) };
    const [four, one] = [
      await timeWave(temporal, { ...waiting, workers: 4 }),
      await timeWave(temporal, { ...waiting, workers: 1 }),
    ];
    const work = `${waiting.tasks} tasks on 4 workers of ${LANES} lanes; an agent waits 10 s, a check 1 s`;
    yield { work, ours: four, peer: '1 worker', theirs: one, atMost: 1 / 3.5 };

    const instant = { tasks: 40, policy: policyOf(0, 0), lanes: 1 };
    const [cluster, local] = [
      await timeWave(temporal, { ...instant, workers: 1 }),
      await timeWave(temporal, { ...instant, workers: 0 }),
    ];
    const each = (ms) => ({ ms: ms / instant.tasks });
    const peer = 'a wave on one machine';
    yield {
      work: `each of ${instant.tasks} instant tasks, in turn`,
      ours: each(cluster.ms),
      peer,
      theirs: each(local.ms),
    };
    yield { work: "the wave's processor time for each", ours: each(cluster.cpuMs), peer, theirs: each(local.cpuMs) };
  } finally {
    await temporal.stop();
  }
}
