import type { Command } from 'commander';
import { reporting } from '../command.ts';

export function addInitCommands(program: Command): void {
  reporting(program, 'init', 'write assay.toml from what this repository holds', 'assay init').action(async (options) =>
    (await import('./init.ts')).init(options),
  );
  reporting(
    program,
    'trust [rev]',
    'print and accept the variables, hosts and remotes that this project asks for',
    'assay trust',
  )
    .option('--target <branch>', 'also make this branch the target, in this clone')
    .option('--revoke', 'withdraw all that you accepted for it')
    .action(async (revision, options) => (await import('./trust.ts')).trust(revision, options));
  reporting(
    program,
    'doctor',
    'try the sandbox, the agent and the checks, and say how to fix what fails',
    'assay doctor',
  ).action(async (options) => (await import('./doctor.ts')).doctor(options));
}
