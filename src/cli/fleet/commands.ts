import type { Command } from 'commander';
import { lazy, positiveInteger, reporting } from '../command.ts';

const control = () => import('./control.ts');

export function addFleetCommands(program: Command): void {
  reporting(program, 'status', 'what needs you, what runs, what landed, what it cost', 'assay status').action(
    lazy(() => import('./status.ts'), 'status'),
  );
  reporting(
    program,
    'report',
    'what landed, what waits, what failed and the cost, in Markdown',
    'assay report --since 12h',
  )
    .option('--since <when>', 'such as 12h, 3d, yesterday or 2026-05-17 (default: 24h)')
    .action(lazy(() => import('./report.ts'), 'showReport'));

  reporting(program, 'halt', 'stop all work, and keep it stopped', 'assay halt --all --reason "release day"')
    .option('--all', 'in every project')
    .option('--reason <text>', 'shown wherever the halt is')
    .action(lazy(control, 'haltWork'));
  reporting(program, 'resume', 'lift a halt, and end any pause', 'assay resume')
    .option('--all', 'lift the halt on every project')
    .action(lazy(control, 'resumeWork'));
  reporting(program, 'watchdog', 'back up, scan and tend every project, again and again', 'assay watchdog --once')
    .option('--once', 'run one cycle')
    .option('--interval <seconds>', 'the time between cycles', positiveInteger, 150)
    .option('--systemd', 'print a systemd user unit that runs it')
    .action(lazy(() => import('./watchdog.ts'), 'watchdog'));
  reporting(program, 'incidents', 'what went wrong and was caught, by class', 'assay incidents --markdown')
    .option('--markdown', 'print a Markdown table')
    .action(lazy(() => import('./incidents.ts'), 'incidents'));
  reporting(program, 'gc', 'free disk space; unlanded work is kept', 'assay gc').action(
    lazy(() => import('./gc.ts'), 'gc'),
  );
}
