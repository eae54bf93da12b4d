import type { Command } from 'commander';
import { command, lazy, positiveInteger } from '../command.ts';

export function addWorkerCommand(program: Command): void {
  command(
    program,
    'worker',
    "run agents and checks for a cluster, and print how to enrol this machine's key",
    'assay worker --cluster temporal.internal:7233 --lanes 8',
  )
    .requiredOption('--cluster <address>', "Temporal's host and port")
    .option('--lanes <n>', 'how many agents run at once', positiveInteger, 4)
    .option('--labels <labels>', 'also take the tasks that ask for one of these, such as gpu,arm', (list) =>
      list.split(',').map((label) => label.trim()),
    )
    .action(lazy(() => import('./worker.ts'), 'worker'));
}
