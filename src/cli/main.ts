import { CommanderError } from 'commander';
import { errorCode } from '../util/errors.ts';
import { processHooks } from '../util/process-hooks.ts';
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
const endings = new Set<() => void>();
processHooks.whenDone = (end) => endings.add(end);
process.on('beforeExit', () => {
  for (const end of endings) end();
});
processHooks.atExit = (tidy) => process.once('exit', tidy);
// Optimising a grammar takes far longer than the parses that it would speed up. Set sooner, a flag would void Node's code cache.
processHooks.beforeWasm = () =>
  process.getBuiltinModule('node:v8').setFlagsFromString('--no-wasm-dynamic-tiering --no-wasm-tier-up');

assayCommand(process.argv[2])
  .parseAsync()
  .catch((error) => {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
    else process.exitCode = reportFailure(error, options);
  });
