import type { Command } from 'commander';
import { reporting } from '../command.ts';

export function addDemoCommands(program: Command): void {
  reporting(program, 'demo', 'watch the real kernel judge scripted agents; needs no key and no network', 'assay demo')
    .addArgument(
      program.createArgument('[which]', '"resume" kills a wave and shows that nothing was lost').choices(['resume']),
    )
    .action(async (which, options) =>
      which ? (await import('./resume.ts')).demoResume(options) : (await import('./demo.ts')).demo(options),
    );
}
