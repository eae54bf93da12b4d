#!/usr/bin/env node
import { statSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { AssayError, errorCode } from '../kernel/errors.ts';
import { VERSION } from '../kernel/version.ts';
import { addDemoCommands } from './demo/commands.ts';
import { addFleetCommands } from './fleet/commands.ts';
import { addInitCommands } from './init/commands.ts';
import { addJudgeCommands } from './judge/commands.ts';
import { addKernelCommands } from './kernel/commands.ts';
import { addModuleCommands } from './modules/commands.ts';
import { addPipelineCommands } from './pipeline/commands.ts';
import { addLensCommand, addServerCommands } from './server/commands.ts';
import { addTaskCommands } from './tasks/commands.ts';
import { addTeamCommands } from './team/commands.ts';
import { reportFailure } from './ui/failure.ts';

function enter(folder: string): string {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new AssayError('no-such-folder', `There is no folder ${folder}.`);
  }
  process.chdir(folder);
  return folder;
}

const program = new Command('assay')
  .description('Hand work to AI agents and walk away. Assay admits only what it saw pass, and signs a receipt.')
  .version(VERSION)
  .option('-C <dir>', 'run as if started in this folder', enter)
  .addHelpText('after', '\nExample:\n  assay init && assay do "fix the date parsing bug"')
  .exitOverride();

addInitCommands(program);
addModuleCommands(program);
addJudgeCommands(program);
addTaskCommands(program);
addFleetCommands(program);
addLensCommand(addPipelineCommands(program));
addServerCommands(program);
addTeamCommands(program);
addKernelCommands(program);
addDemoCommands(program);

const options = { json: process.argv.includes('--json') };
// A reader that has seen enough, such as `head`, is no reason to stop work.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (errorCode(error) !== 'EPIPE') process.exitCode = 2;
  });
}
process.on('uncaughtException', (error) => process.exit(reportFailure(error, options)));

program.parseAsync().catch((error) => {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else process.exitCode = reportFailure(error, options);
});
