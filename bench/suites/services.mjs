// What a fresh, seeded PostgreSQL adds to a check. Both sides judge the same commits, each of which runs the check once.
import { spawn } from 'node:child_process';
import { chownSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { assay, race, repository, run, writeFiles } from '../measure.mjs';

const BIN = run(['sh', '-c', 'ls -dv /usr/lib/postgresql/*/bin | tail -n 1']).trim();
const SEED = `${BIN}/psql -q -v ON_ERROR_STOP=1 -U postgres -f schema.sql`;
const CHECK = `${BIN}/psql -v ON_ERROR_STOP=1 -U postgres -c 'begin; update t0 set n = n + 1; rollback'`;
const PLAIN = '[[check]]\nname = "test"\nrun = "true"\n';
const SERVED = `[setup]\nseed = "${SEED}"\n[[service]]\nname = "db"\nkind = "postgres"\n[[check]]\nname = "test"\nrun = "${CHECK}"\n`;

const schemaOf = (tables) =>
  Array.from(
    { length: tables },
    (_, n) =>
      `create table t${n} as select n, md5(n::text) from generate_series(1, 1000) n; create index on t${n} (n);\n`,
  ).join('');

/** A server as a developer leaves one running. It listens only on a socket in its own folder. */
async function runningServer(dir) {
  const folder = mkdtempSync(join(tmpdir(), 'assay-bench-postgres-'));
  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  if (user.uid) chownSync(folder, user.uid, user.gid);
  const script = `${BIN}/initdb -D data -U postgres -A trust --no-sync && exec ${BIN}/postgres -D data -F -h '' -k "$PWD"`;
  const server = spawn('sh', ['-c', script], { ...user, cwd: folder, stdio: 'ignore' });
  const env = { PGHOST: folder };
  run(['timeout', '60', 'sh', '-c', `until ${BIN}/pg_isready -U postgres; do sleep 0.1; done; ${SEED}`], dir, env);
  const stop = () =>
    new Promise((done) => server.on('exit', done).kill()).then(() => rmSync(folder, { recursive: true }));
  return { env, stop };
}

function project(policy, tables) {
  const dir = repository({ 'assay.toml': policy, 'schema.sql': schemaOf(tables), 'notes.txt': '' });
  run(assay('init'), dir);
  run(['sh', '-c', 'git add -A && git commit -q -m Keys'], dir);
  run(judgeNew(dir, 'first').command, dir);
  return dir;
}

function judgeNew(dir, text) {
  writeFiles(dir, { 'notes.txt': `${text}\n` });
  run(['git', 'commit', '-qam', 'Change'], dir);
  return { command: assay('judge'), cwd: dir };
}

export default async function* ({ large }) {
  for (const tables of large ? [20, 200] : [20]) {
    const [served, plain] = [project(SERVED, tables), project(PLAIN, tables)];
    const { env, stop } = await runningServer(plain);
    const { fresh, judging, check } = await race(
      {
        fresh: (round) => judgeNew(served, round),
        judging: (round) => judgeNew(plain, round),
        check: () => ({ command: ['sh', '-c', CHECK], env }),
      },
      7,
    ).finally(stop);
    const theirs = { ms: judging.ms + check.ms };
    yield {
      work: `\`assay judge\` with a seeded PostgreSQL, ${tables} tables of 1,000 rows`,
      ours: { ms: fresh.ms },
      peer: 'the same with no service, and the check on a running server',
      theirs,
      atMost: (theirs.ms + 1000) / theirs.ms,
    };
  }
}
