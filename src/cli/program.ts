import { statSync } from 'node:fs';
import { Command } from 'commander';
import { VERSION } from '../kernel/version.ts';
import { AssayError } from '../util/errors.ts';
import { addWorkerCommand } from './cluster/commands.ts';
import { addCompletionCommands } from './completion/commands.ts';
import { addDemoCommands } from './demo/commands.ts';
import { addFleetCommands } from './fleet/commands.ts';
import { addInitCommands } from './init/commands.ts';
import { addJudgeCommands } from './judge/commands.ts';
import { addKernelCommands } from './kernel/commands.ts';
import { addModuleCommands } from './modules/commands.ts';
import { addPipelineCommands } from './pipeline/commands.ts';
import { addSchemaCommand } from './schema/commands.ts';
import { addLensCommand, addServerCommands } from './server/commands.ts';
import { addTaskCommands } from './tasks/commands.ts';
import { addTeamCommands } from './team/commands.ts';

function enter(folder: string): string {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new AssayError('no-such-folder', `There is no folder ${folder}.`);
  }
  process.chdir(folder);
  return folder;
}

/** Some commands are over so soon that declaring all the others would be a large part of their time. */
const QUICK = new Map<string | undefined, (program: Command) => void>([
  ['status', addFleetCommands],
  ['module', addModuleCommands],
]);

/** Every command, in the order of the help. Given the first word of a command line, enough to run that. */
export function assayCommand(first?: string): Command {
  const program: Command = new Command('assay')
    .description('Hand work to AI agents and walk away. Assay runs the tests itself, and commits only what passes.')
    .version(VERSION)
    .option('-C <dir>', 'run as if started in this folder', enter)
    .option('--trust', 'for CI: act as if you had run `assay trust`, for this run only')
    .hook('preAction', async () => {
      if (program.opts().trust) (await import('../kernel/trust/record.ts')).trustThisRun();
    })
    .addHelpText('after', '\nExample:\n  assay init && assay do "fix the date parsing bug"')
    .exitOverride();
  (QUICK.get(first) ?? addCommands)(program);
  return program;
}

function addCommands(program: Command): void {
  program.commandsGroup('Get started:');
  addDemoCommands(program);
  addInitCommands(program);
  program.commandsGroup('Run tasks:');
  addTaskCommands(program);
  addWorkerCommand(program);
  program.commandsGroup('Watch and control:');
  addFleetCommands(program);
  addServerCommands(program);
  program.commandsGroup('Receipts and teams:');
  addJudgeCommands(program);
  addTeamCommands(program);
  addKernelCommands(program);
  program.commandsGroup('Modules and pipelines:');
  addModuleCommands(program);
  addLensCommand(addPipelineCommands(program));
  program.commandsGroup('Editors and shells:').helpCommand(true);
  addSchemaCommand(program);
  addCompletionCommands(program);
}
