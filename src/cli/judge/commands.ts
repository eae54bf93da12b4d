import type { Command } from 'commander';
import { lazy, reporting } from '../command.ts';

export function addJudgeCommands(program: Command): void {
  reporting(program, 'judge [rev]', 'check a commit of your own, and sign its receipt', 'assay judge HEAD --base main')
    .option('--base <rev>', 'the commit whose assay.toml and tests apply (default: where it left the target branch)')
    .option('--worktree', 'judge the checkout with its uncommitted changes, and sign nothing')
    .action(lazy(() => import('./judge.ts'), 'run'));
}
