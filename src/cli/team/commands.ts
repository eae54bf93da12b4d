import { Argument, type Command } from 'commander';
import { command, lazy, reporting } from '../command.ts';

const setup = () => import('./hooks.ts');

export function addTeamCommands(program: Command): void {
  const hooks = command(program, 'hooks', 'install git hooks that check each push', 'assay hooks install');
  const adds = 'add pre-push and pre-commit hooks, keeping any that are there';
  reporting(hooks, 'install', adds, 'assay hooks install').action(lazy(setup, 'install'));
  reporting(hooks, 'uninstall', 'put the hooks back as they were', 'assay hooks uninstall').action(
    lazy(setup, 'uninstall'),
  );
  command(hooks, 'run', 'what a hook runs; for a hook manager of your own', 'assay hooks run pre-commit')
    .addArgument(new Argument('<hook>').choices(['pre-commit', 'pre-push']))
    .argument('[remote]', "for pre-push: git's first argument. Git's list of refs goes on standard input", 'origin')
    .argument('[address]', "git's second argument, which is not used")
    .action(async (hook, remote) =>
      hook === 'pre-push' ? (await import('./pre-push.ts')).run(remote) : (await import('./pre-commit.ts')).run(),
    );

  reporting(program, 'sync', 'send and fetch receipts and log checkpoints', 'assay sync').action(
    lazy(() => import('./sync.ts'), 'run'),
  );
}
