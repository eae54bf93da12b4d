#!/usr/bin/env node
import { CommanderError } from 'commander';
import { errorCode } from '../util/errors.ts';
import { assayCommand } from './program.ts';
import { reportFailure } from './ui/failure.ts';

const options = { json: process.argv.includes('--json') };
// A reader that has seen enough, such as `head`, is no reason to stop work.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (errorCode(error) !== 'EPIPE') process.exitCode = 2;
  });
}
process.on('uncaughtException', (error) => process.exit(reportFailure(error, options)));

assayCommand()
  .parseAsync()
  .catch((error) => {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
    else process.exitCode = reportFailure(error, options);
  });
