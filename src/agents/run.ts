import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { Redactor } from '../kernel/redact.ts';
import { WORKDIR } from '../sandbox/grant.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Adapter, Report } from './adapter.ts';
import type { AgentRun, Assignment } from './agent.ts';
import { Progress } from './progress.ts';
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
  const progress = new Progress(adapter, assignment, redactor);
  progress.enforceBudget();
  if (progress.signal.aborted) return progress.finish({ kind: 'stopped' }, undefined);
  const take = (reports: Report[]) => {
    for (const report of reports) progress.take(report);
  };
  const { command, env, readLine, mailbox } = adapter.newSession(assignment);
  const provider =
    adapter.account &&
    new Gateway(adapter.account, {
      redactor,
      mailbox: mailbox && { path: mailbox.path, take: (body) => take(mailbox.read(body)) },
      permitCall: () => progress.permitCall(),
      onAnswer: (tokens, model) => progress.addTokens(tokens, model),
      onHopeless: (ending) => progress.cutShort(ending),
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
  const signal = AbortSignal.any([progress.signal, ...(assignment.signal ? [assignment.signal] : [])]);
  const running = await sandbox.start(command, grant, { input: assignment.brief, signal });
  for (const stream of [running.stdout, running.stderr]) stream.on('data', () => progress.showLife());
  const [ending] = await Promise.all([
    running.ended,
    eachLine(running.stdout, (line) => take(readLine(redactor.redact(line)))),
    eachLine(running.stderr, (text) => progress.take({ kind: 'output', text })),
  ]);
  return progress.finish(ending, provider?.obstacle());
}

async function eachLine(input: Readable, take: (line: string) => void): Promise<void> {
  for await (const line of createInterface({ input, crlfDelay: Infinity })) take(stripVTControlCharacters(line));
}
