import type { Command } from 'commander';
import { reporting } from '../command.ts';

export function addInitCommands(program: Command): void {
  reporting(program, 'init', 'write assay.toml from what this repository holds', 'assay init').action(async (options) =>
    (await import('./init.ts')).init(options),
  );
  reporting(
    program,
    'doctor',
    'try the sandbox, the agent and the checks, and say how to fix what fails',
    'assay doctor',
  ).action(async (options) => (await import('./doctor.ts')).doctor(options));
}
