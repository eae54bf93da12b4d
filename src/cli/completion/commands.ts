import type { Command } from 'commander';
import { command } from '../command.ts';

const completing = () => import('./completion.ts');

export function addCompletionCommands(program: Command): void {
  command(program, 'completion', 'print the script for tab completion in a shell', 'eval "$(assay completion bash)"')
    .addArgument(program.createArgument('<shell>').choices(['bash', 'zsh', 'fish']))
    .action(async (shell) => (await completing()).printScript(shell));
  program
    .command('complete [words...]', { hidden: true })
    .description('print what the last word may become; the completion scripts call this')
    .addHelpText('after', '\nExample:\n  assay complete -- task ap')
    .action(async (words) => (await completing()).printCandidates(program, words));
}
