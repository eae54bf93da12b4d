import { realpathSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { haltOf } from '../../agents/oversight/halt.ts';
import { type ProjectCycle, runCycle } from '../../fleet/watchdog/cycle.ts';
import { markRunning, markStopped, watchdogLockPath } from '../../fleet/watchdog/heartbeat.ts';
import { AssayError } from '../../util/errors.ts';
import { withLock } from '../../util/locks.ts';
import { timeLimit } from '../../util/timers.ts';
import { interruptSignal } from '../interrupt.ts';
import { describeHalt, localTime } from '../tasks/words.ts';
import { plural } from '../ui/format.ts';
import { print, type Reporting, report } from '../ui/output.ts';
import { indent, printable } from '../ui/style.ts';

/** Long enough for a watchdog that was just killed to let go of its lock. */
const TAKEOVER_SECONDS = 3;
const PASSED_ON = ['PATH', 'ASSAY_HOME', 'XDG_CONFIG_HOME', 'XDG_STATE_HOME', 'XDG_CACHE_HOME'];

interface WatchdogOptions extends Reporting {
  once?: boolean;
  interval: number;
  systemd?: boolean;
}

export async function watchdog(options: WatchdogOptions): Promise<void> {
  if (options.systemd) return print(systemdUnit(options.interval));
  if (options.once) {
    const isBad = (one: ProjectCycle) => one.status === 'FAILED' || (one.status === 'OK' && one.secrets.length > 0);
    if ((await cycle(options)).some(isBad)) process.exitCode = 1;
    return;
  }
  const deadline = timeLimit(TAKEOVER_SECONDS);
  await withLock(watchdogLockPath(), () => keepWatch(options), deadline).catch((error) => {
    throw error.cause === deadline.reason
      ? new AssayError('watchdog-running', 'A watchdog is already running.', { exitCode: 1 })
      : error;
  });
}

async function keepWatch(options: WatchdogOptions): Promise<void> {
  const signal = interruptSignal();
  while (!signal.aborted) {
    markRunning(options.interval);
    await cycle(options);
    await sleep(options.interval * 1000, undefined, { signal }).catch(() => {});
  }
  markStopped();
}

async function cycle(options: Reporting): Promise<ProjectCycle[]> {
  const projects = await runCycle();
  const halt = haltOf(undefined);
  const time = new Date().toISOString();
  const none = halt ? describeHalt(halt) : 'No projects yet. `assay init` registers one.';
  const line = (project: ProjectCycle) => `${localTime(time)} ${printable(describe(project))}`;
  report(options, { time, projects }, () => projects.map(line).join('\n') || none);
  return projects;
}

function describe(project: ProjectCycle): string {
  const head = `${project.status} ${project.root}`;
  if (project.status !== 'OK') return `${head}: ${project.status === 'HALTED' ? project.reason : project.message}`;
  const { backedUp, sent, stalled, secrets } = project;
  const counts = `${plural(backedUp.length, 'backup')} changed${sent > 0 ? `, ${sent} sent` : ''}`;
  const details = [...secrets, ...stalled.map((id) => `Ended the stalled lane of ${id}.`)];
  return [`${head}: ${counts}`, ...details.map((line) => indent(line))].join('\n');
}

function systemdUnit(interval: number): string {
  const quoted = (word: string) => JSON.stringify(word.replaceAll('%', '%%'));
  const words = [process.execPath, realpathSync(process.argv[1] ?? '')];
  const command = words.map((word) => quoted(word).replaceAll('$', () => '$$')).join(' ');
  const passed = PASSED_ON.filter((name) => process.env[name]);
  const variables = passed.map((name) => `Environment=${quoted(`${name}=${process.env[name]}`)}`);
  const start = `ExecStart=${command} watchdog --interval ${interval}`;
  return [
    '# Save as ~/.config/systemd/user/assay-watchdog.service, then: systemctl --user enable --now assay-watchdog',
    ...['[Unit]', 'Description=Assay watchdog', ''],
    ...['[Service]', start, ...variables, 'Restart=always', 'RestartSec=10', ''],
    ...['[Install]', 'WantedBy=default.target'],
  ].join('\n');
}
