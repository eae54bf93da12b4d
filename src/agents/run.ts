import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { Redactor } from '../kernel/redact.ts';
import { WORKDIR } from '../sandbox/grant.ts';
import { describeEnding, type Ending, type Sandbox, succeeded } from '../sandbox/sandbox.ts';
import type { Adapter, Report } from './adapter.ts';
import type { AgentEnding, AgentRun, Assignment } from './agent.ts';

export async function runAgent(
  adapter: Adapter,
  hosts: string[],
  sandbox: Sandbox,
  assignment: Assignment,
): Promise<AgentRun> {
  const { brief, mounts, limits, signal, onEvent } = assignment;
  const redactor = new Redactor(adapter.credentials());
  const read = adapter.newReader();
  let claim = '';
  const take = (report: Report) => {
    if (report.kind === 'claim') claim = report.text;
    else if (report.kind === 'output') onEvent?.(report);
  };
  const running = await sandbox.start(
    adapter.command,
    {
      mounts,
      cwd: WORKDIR,
      env: { ...assignment.env, ...adapter.env },
      programs: [...adapter.programs, ...(assignment.programs ?? [])],
      network: hosts.length > 0 ? { hosts } : undefined,
      limits,
    },
    { input: brief, signal },
  );
  const [ending] = await Promise.all([
    running.ended,
    eachLine(running.stdout, (line) => {
      for (const report of read(redactor.redact(line))) take(report);
    }),
    eachLine(running.stderr, (line) => take({ kind: 'output', text: redactor.redact(line) })),
  ]);
  return { ending: endingOf(ending), claim: claim.trim(), usage: { inputTokens: 0, outputTokens: 0 } };
}

async function eachLine(input: Readable, take: (line: string) => void): Promise<void> {
  for await (const line of createInterface({ input, crlfDelay: Infinity })) take(line);
}

function endingOf(ending: Ending): AgentEnding {
  if (ending.kind === 'stopped') return { kind: 'interrupted' };
  if (ending.kind === 'over-limit' && ending.limit === 'idle') return { kind: 'stalled' };
  return succeeded(ending) ? { kind: 'finished' } : { kind: 'finished', note: `The agent ${describeEnding(ending)}.` };
}
