import type { Command } from 'commander';
import { lazy, positiveInteger, reporting } from '../command.ts';

const control = () => import('./control.ts');

export function addFleetCommands(program: Command): void {
  reporting(program, 'status', 'show what needs you, what is running and what landed', 'assay status').action(
    lazy(() => import('./status.ts'), 'status'),
  );
  reporting(program, 'report', 'summarise the last day in Markdown, with the cost', 'assay report --since 12h')
    .option('--since <when>', 'such as 12h, 3d, yesterday or 2026-05-17 (default: 24h)')
    .action(lazy(() => import('./report.ts'), 'showReport'));

  reporting(program, 'halt', 'stop all agents until you run `assay resume`', 'assay halt --all --reason "release day"')
    .option('--all', 'in every project')
    .option('--reason <text>', 'why, for those who meet the halt')
    .action(lazy(control, 'haltWork'));
  reporting(program, 'resume', 'lift a halt, and end any pause', 'assay resume')
    .option('--all', 'lift the halt on every project')
    .action(lazy(control, 'resumeWork'));
  reporting(program, 'watchdog', 'keep backing up every project, and stop stuck agents', 'assay watchdog --once')
    .option('--once', 'run one cycle')
    .option('--interval <seconds>', 'the time between cycles', positiveInteger, 150)
    .option('--systemd', 'print a systemd user unit that runs it')
    .action(lazy(() => import('./watchdog.ts'), 'watchdog'));
  reporting(program, 'incidents', 'list what Assay caught agents doing', 'assay incidents --markdown')
    .option('--markdown', 'print a Markdown table')
    .action(lazy(() => import('./incidents.ts'), 'incidents'));
  reporting(program, 'gc', 'free disk space; unlanded work is kept', 'assay gc').action(
    lazy(() => import('./gc.ts'), 'gc'),
  );
}
