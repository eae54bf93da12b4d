import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { WORKDIR } from '../sandbox/grant.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { Redactor } from '../util/redact.ts';
import type { Adapter, Report } from './adapter.ts';
import type { AgentRun, Assignment } from './agent.ts';
import { RunMonitor } from './monitor.ts';
import { Gateway } from './provider/gateway.ts';

/** What the policy gives an agent beyond its model. */
export interface Allowance {
  hosts: string[];
  env: Record<string, string>;
  credentials: string[];
}

export async function runAgent(
  adapter: Adapter,
  allowance: Allowance,
  sandbox: Sandbox,
  assignment: Assignment,
): Promise<AgentRun> {
  const redactor = new Redactor(allowance.credentials);
  const monitor = new RunMonitor(adapter, assignment, redactor);
  monitor.enforceBudget();
  if (monitor.signal.aborted) return monitor.finish({ kind: 'stopped' }, undefined);
  const take = (reports: Report[]) => {
    for (const report of reports) monitor.take(report);
  };
  const { command, env, readLine, mailbox } = adapter.newSession(assignment);
  const provider =
    adapter.account &&
    new Gateway(adapter.account, {
      redactor,
      mailbox: mailbox && { path: mailbox.path, take: (body) => take(mailbox.read(body)) },
      permitCall: () => monitor.permitCall(),
      onAnswer: (tokens, model) => monitor.addTokens(tokens, model),
      onHopeless: (ending) => monitor.cutShort(ending),
    });
  const { hosts } = allowance;
  const grant = {
    mounts: assignment.mounts,
    cwd: WORKDIR,
    env: { ...assignment.env, ...env, ...allowance.env },
    programs: [...adapter.programs, ...(assignment.programs ?? [])],
    network: provider || hosts.length > 0 ? { hosts, provider } : undefined,
    limits: { ...assignment.limits, idleSeconds: undefined },
  };
  const signal = AbortSignal.any([monitor.signal, ...(assignment.signal ? [assignment.signal] : [])]);
  const running = await sandbox.start(command, grant, { input: assignment.brief, signal });
  for (const stream of [running.stdout, running.stderr]) stream.on('data', () => monitor.showLife());
  const [ending] = await Promise.all([
    running.ended,
    eachLine(running.stdout, (line) => take(readLine(redactor.redact(line)))),
    eachLine(running.stderr, (text) => monitor.take({ kind: 'output', text })),
  ]);
  return monitor.finish(ending, provider?.obstacle());
}

async function eachLine(input: Readable, take: (line: string) => void): Promise<void> {
  for await (const line of createInterface({ input, crlfDelay: Infinity })) take(stripVTControlCharacters(line));
}
