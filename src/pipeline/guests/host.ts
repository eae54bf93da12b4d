import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Grant } from '../../sandbox/grant.ts';
import type { Ending, Running } from '../../sandbox/sandbox.ts';
import { supervise } from '../../sandbox/supervise.ts';
import { orElse } from '../../util/errors.ts';

const DRAIN_MS = 1000;

/** Starts an L4 node's program, outside any sandbox. Of the grant, only its folder, variables, time and output hold. */
export async function startOnHost(
  [program = '', ...args]: string[],
  grant: Grant,
  signal: AbortSignal,
): Promise<Running> {
  const child = spawn(program, args, { cwd: grant.cwd, env: grant.env, detached: true });
  await once(child, 'spawn');
  child.stdin.on('error', () => {});
  let alive = true;
  // Its group may have ended a moment ago.
  const kill = () => orElse(() => alive && child.pid && process.kill(-child.pid, 'SIGKILL'));
  const gone = once(child, 'exit').then(([code]): Ending => {
    alive = false;
    // It may leave a daemon behind, as the user asked, and that must not hold the node open.
    void sleep(DRAIN_MS, undefined, { ref: false }).then(() => {
      for (const stream of [child.stdout, child.stderr]) if (!stream.readableEnded) stream.push(null);
      for (const stream of [child.stdout, child.stderr]) stream.once('end', () => stream.destroy());
    });
    return { kind: 'exited', code: code ?? 137 };
  });
  const usage = () => ({ memoryBytes: 0, processes: 0 });
  return supervise(
    { stdin: child.stdin, stdout: child.stdout, stderr: child.stderr, gone, kill, usage },
    grant.limits,
    signal,
  );
}
