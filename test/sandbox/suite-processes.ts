import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { runToEnd } from '../../src/sandbox/sandbox.ts';
import { until } from '../support/rig.ts';
import { driverIn, EXITED_0, grantOf, lingerers, setUp } from './support.ts';

const HOG = `node -e 'const kept = Buffer.alloc(3e8, 1); setInterval(() => kept, 99)'`;

/** How a sandbox's programs start, are bounded and end. */
export function processesSuite(kind) {
  test('a program gets its input, its own streams and its exit code', async () => {
    const { sh } = await setUp(kind);
    const result = await sh('cat /dev/stdin; echo oops > /dev/stderr; exit 125', {}, { input: 'hello' });
    expect(result).toEqual({ ending: { kind: 'exited', code: 125 }, stdout: 'hello', stderr: 'oops\n' });
  });

  test('any bytes pass both ways, to a slow reader too', async () => {
    const { sandbox } = await setUp(kind);
    const running = await sandbox.start(['cat'], grantOf());
    running.stderr.resume();
    for (const key of [0x10, 0x11]) await sleep(20, running.stdin.write(Buffer.of(key)));
    const bytes = randomBytes(1_000_000);
    running.stdin.end(bytes);
    const hash = createHash('sha256');
    for await (const chunk of running.stdout) await sleep(1, hash.update(chunk));
    expect(hash.digest('hex')).toBe(createHash('sha256').update('\x10\x11').update(bytes).digest('hex'));
    expect(await running.ended).toEqual(EXITED_0);
  });

  test("a program's failure is an ending, and the sandbox's own is an error", async () => {
    const { sandbox, sh } = await setUp(kind);
    expect((await runToEnd(sandbox, ['no-such-program'], grantOf())).ending).toEqual({ kind: 'exited', code: 127 });
    expect((await sh('kill -9 $$')).ending).toEqual({ kind: 'exited', code: 137 });
    await expect(sh('true', { cwd: '/absent' })).rejects.toMatchObject({
      code: 'no-sandbox',
      message: expect.stringContaining('absent'),
    });
    await expect(sh('true', { env: { A: '\0--bind' } })).rejects.toMatchObject({ code: 'bad-grant' });
  });

  test('the environment is built from nothing, and values stay text', async () => {
    vi.stubEnv('SOME_TOKEN', 'LEAKED');
    vi.stubEnv('http_proxy', 'http://user:LEAKED@proxy.invalid');
    const { sh } = await setUp(kind);
    const GIVEN = `it's "$HOME" \`id\`\n\\ é`;
    const { stdout } = await sh(`node -p 'JSON.stringify(process.env)'`, { env: { GIVEN } });
    const { PWD, OLDPWD, SHLVL, _, ...env } = JSON.parse(stdout);
    const base = {
      HOME: '/home/assay',
      USER: 'assay',
      LOGNAME: 'assay',
      LANG: 'C.UTF-8',
      TMPDIR: '/tmp',
    };
    expect(env).toMatchObject({ ...base, ...kind.ownEnv, GIVEN });
    expect(Object.keys(env).filter((name) => !/^(PYENV|RUSTUP|JAVA|GOROOT)/.test(name))).toHaveLength(
      Object.keys({ ...base, ...kind.ownEnv, GIVEN, PATH: '' }).length,
    );
    expect((await sh('cat /proc/[0-9]*/environ')).stdout).not.toContain('LEAKED');
  });

  test("a grant's PATH can extend the sandbox's own", async () => {
    const { sh } = await setUp(kind);
    const { stdout } = await sh('echo $PATH', { env: { PATH: '/workspace/bin:$PATH' } });
    expect(stdout).toMatch(/^\/workspace\/bin:[^$]*\/usr\/bin/);
  });

  test("it has a user, no capability, and no hold on the host's processes or settings", async () => {
    const { sh } = await setUp(kind);
    const script = `id -un; cat /proc/self/status; test -w /proc/sys/kernel/core_pattern && echo WRITABLE; ls /proc; cat /proc/1/environ`;
    const { stdout, stderr } = await sh(script);
    expect(stderr).toContain('/proc/1/environ: Permission denied');
    expect(stdout).toMatch(/^assay\n.*CapEff:\s+0+\n.*NoNewPrivs:\s+1\n/s);
    expect(stdout).not.toContain('WRITABLE');
    expect(stdout.match(/^\d+$/gm).length).toBeLessThan(6);
  });

  test.each([
    ['time', 'sleep 600', { seconds: 0.2 }],
    ['idle', 'echo hello; sleep 600', { idleSeconds: 0.2 }],
    ['output', 'yes', { outputBytes: 1000 }],
    ['memory', `${HOG}; sleep 600`, { memoryMb: 100 }],
    ['processes', 'for i in $(seq 20); do sleep 600 & done; wait', { processes: 10 }],
  ])('the %s limit ends it, and leaves nothing', async (limit, script, limits) => {
    const { sh } = await setUp(kind);
    const others = lingerers();
    const { ending, stdout } = await sh(`${others.script} ${script}`, { limits });
    expect(ending).toEqual({ kind: 'over-limit', limit });
    expect(others.left()).toBe(0);
    if (limit === 'output') expect(stdout).toHaveLength(1000);
  });

  test.each([
    ['its program exits', (running) => running.stdin.end(), EXITED_0],
    ['it is stopped', (running) => running.stop(), { kind: 'stopped' }],
    ['its signal aborts', (_, controller) => controller.abort(), { kind: 'stopped' }],
  ])('nothing is left once %s', async (_, end, ending) => {
    const { sandbox } = await setUp(kind);
    const [others, controller] = [lingerers(), new AbortController()];
    const running = await sandbox.start(['sh', '-c', `${others.script} cat`], grantOf(), { signal: controller.signal });
    await until(() => others.sleeping() === 2);
    end(running, controller);
    expect(await Promise.all([running.ended, text(running.stdout), text(running.stderr)])).toEqual([ending, '', '']);
    expect(others.left()).toBe(0);
  });

  test('a reader that leaves early does not block it', async () => {
    const { sandbox } = await setUp(kind);
    const running = await sandbox.start(['seq', '500000'], grantOf(), { input: '' });
    running.stderr.resume();
    for await (const _ of running.stdout) break;
    expect(await running.ended).toEqual(EXITED_0);
  });

  test('nothing outlives a kill -9 of the kernel, while it runs or while it starts', async () => {
    const { rig } = await setUp(kind);
    const [drive, others] = [await driverIn(rig), lingerers()];
    const job = { policy: kind.policy, script: `${others.script} wait`, grant: { network: {} } };
    const running = drive(job);
    await until(() => others.sleeping() === 2);
    running.child.kill('SIGKILL');
    for (const delay of kind.startMoments) {
      const starting = drive(job);
      await once(starting.child.stderr, 'data');
      await sleep(delay);
      starting.child.kill('SIGKILL');
      await starting.done;
    }
    await until(async () => others.left() === 0 && !(await kind.leftovers?.()), 'every sandbox to end');
    expect(running.output.stderr).toBe('opened\n');
  });
}
