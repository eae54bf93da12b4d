import type { Command } from 'commander';
import { reporting } from '../command.ts';

export function addInitCommands(program: Command): void {
  reporting(program, 'init', 'write assay.toml from what this repository holds', 'assay init').action(async (options) =>
    (await import('./init.ts')).init(options),
  );
}
