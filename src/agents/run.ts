import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { WORKDIR } from '../sandbox/grant.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { Redactor } from '../util/redact.ts';
import type { AgentRun, Launch } from './agent.ts';
import { RunMonitor } from './monitor.ts';
import type { Agent } from './open.ts';
import { Gateway } from './provider/gateway.ts';

/** Resolves once every process of the agent is dead. The import rules keep this for lanes that are overseen. */
export async function runAgent(agent: Agent, sandbox: Sandbox, launch: Launch): Promise<AgentRun> {
  const { adapter } = agent;
  const hosts = [...agent.hosts, ...(launch.network?.hosts ?? [])];
  const monitor = new RunMonitor(adapter, launch, new Redactor(agent.credentials()));
  monitor.enforceBudget();
  if (monitor.signal.aborted) return monitor.finish({ kind: 'stopped' }, undefined);
  const { command, env, begin, readLine, end, mailbox } = adapter.newSession(launch);
  const provider = adapter.account && new Gateway(adapter.account, monitor, mailbox);
  const grant = {
    mounts: launch.mounts,
    cwd: WORKDIR,
    env: { ...launch.env, ...env, ...agent.env },
    programs: [...adapter.programs, ...(launch.programs ?? [])],
    network: provider || hosts.length > 0 ? { ...launch.network, hosts, provider } : undefined,
    // The monitor keeps the time.
    limits: { ...launch.limits, seconds: undefined, idleSeconds: undefined },
  };
  const signal = AbortSignal.any([monitor.signal, ...(launch.signal ? [launch.signal] : [])]);
  const running = await sandbox.start(command, grant, { input: begin ? undefined : launch.brief, signal });
  if (running.stdin) begin?.(running.stdin);
  for (const stream of [running.stdout, running.stderr]) stream.on('data', () => monitor.showLife());
  const [ending] = await Promise.all([
    running.ended,
    eachLine(running.stdout, (line) => monitor.take(readLine(monitor.redactor.redact(line)))),
    eachLine(running.stderr, (text) => monitor.take([{ kind: 'output', text }])),
  ]);
  monitor.take(end?.() ?? []);
  return monitor.finish(ending, provider?.obstacle());
}

async function eachLine(input: Readable, take: (line: string) => void): Promise<void> {
  for await (const line of createInterface({ input, crlfDelay: Infinity })) take(stripVTControlCharacters(line));
}
