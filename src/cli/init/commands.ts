import type { Command } from 'commander';
import { lazy, reporting } from '../command.ts';

export function addInitCommands(program: Command): void {
  reporting(program, 'init', 'find your tests, and write assay.toml', 'assay init').action(
    lazy(() => import('./init.ts'), 'init'),
  );
  const accepts = 'let this project use the variables, hosts and remotes that assay.toml asks for';
  reporting(program, 'trust [rev]', accepts, 'assay trust')
    .option('--target <branch>', 'also make this branch the target, in this clone')
    .option('--revoke', 'withdraw all that you accepted for it')
    .action(lazy(() => import('./trust.ts'), 'trust'));
  const tries = 'try the sandbox, the agent and the checks, and say how to fix what fails';
  reporting(program, 'doctor', tries, 'assay doctor').action(lazy(() => import('./doctor.ts'), 'doctor'));
}
