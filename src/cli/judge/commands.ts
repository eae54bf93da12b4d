import type { Command } from 'commander';
import { lazy, reporting } from '../command.ts';

export function addJudgeCommands(program: Command): void {
  reporting(
    program,
    'judge [rev]',
    'judge a commit that anyone made, and sign its receipt',
    'assay judge HEAD --base main',
  )
    .option('--base <rev>', 'whose policy and tests judge it (default: where it left the target branch)')
    .option('--worktree', 'judge the checkout with its uncommitted changes, and sign nothing')
    .action(lazy(() => import('./judge.ts'), 'run'));
}
