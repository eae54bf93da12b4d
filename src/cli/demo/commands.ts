import type { Command } from 'commander';
import { reporting } from '../command.ts';

export function addDemoCommands(program: Command): void {
  reporting(program, 'demo', 'see Assay catch a scripted agent that cheats; needs no API key', 'assay demo')
    .addArgument(
      program.createArgument('[which]', '"resume" kills a wave and shows that nothing was lost').choices(['resume']),
    )
    .action(async (which, options) =>
      which ? (await import('./resume.ts')).demoResume(options) : (await import('./demo.ts')).demo(options),
    );
}
