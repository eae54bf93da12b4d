import { type Command, InvalidArgumentError } from 'commander';
import { type Level, levelOf } from '../../pipeline/levels.ts';
import { HOST_FORM, HOST_PATTERN } from '../../pipeline/limits.ts';
import { collect, command, lazy, positiveInteger, reporting } from '../command.ts';

export function level(tag: string): Level {
  const found = levelOf(tag);
  if (found === undefined) throw new InvalidArgumentError('It must be l0, l1, l2, l3 or l4.');
  return found;
}

export function seconds(value: string): number {
  if (!(Number(value) > 0)) throw new InvalidArgumentError('It must be a number of seconds above 0.');
  return Number(value);
}

export function host(value: string, earlier?: string[]): string[] {
  if (!HOST_PATTERN.test(value)) throw new InvalidArgumentError(`It must be ${HOST_FORM}.`);
  return collect(value, earlier);
}

function setting(value: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [key, text] = value.split(/=(.*)/s);
  if (!key || text === undefined) throw new InvalidArgumentError('It must be KEY=VALUE.');
  return { ...earlier, [key]: text };
}

function takingInputs(subcommand: Command): Command {
  return subcommand
    .option('--set <key=value>', 'give a ::CTX constant this value; repeatable', setting)
    .option('--input <file>', 'set constants from a JSON object in this file, or - for stdin');
}

function planning(subcommand: Command): Command {
  return subcommand
    .option('--safety <level>', 'the highest safety level that may run, l0 to l4 (default: l2)', level)
    .option('--verify-effects', 'block a node whose code needs more than its tag')
    .option('--env <name[@host]>', 'give the pipeline this variable as a secret, or only for that host', collect)
    .option('--strict-registry', 'accept only the intents that `pipeline intents` lists')
    .option('--no-registry', 'ignore the list of known intents');
}

function running(subcommand: Command): Command {
  return planning(subcommand)
    .option(
      '--allow-host <host>',
      'let nodes from l1 up reach this name, name:port or *.suffix, even a private one',
      host,
    )
    .option('--cache', 'reuse the results of nodes that depend on their inputs alone')
    .option('--timeout <seconds>', 'the time limit for each node, or each element of a map (default: 300)', seconds)
    .option('--memory <mb>', 'the memory limit for each node (default: 2048)', positiveInteger)
    .option('--disk <mb>', 'how much each node may write (default: 16384)', positiveInteger)
    .option(
      '--max-parallel <n>',
      'how many nodes run at once (default: the number of cores, and at least 4)',
      positiveInteger,
    )
    .option('--agent <name>', 'have this agent repair nodes, in place of the model');
}

export function addPipelineCommands(program: Command): Command {
  const runExample = 'assay pipeline run report.ae';
  const pipeline = command(program, 'pipeline', 'check, run, write and audit pipelines', runExample);
  const add = (usage: string, description: string, example: string) =>
    reporting(pipeline, usage, description, `assay pipeline ${example}`);

  running(takingInputs(add('run <file>', 'run a .ae or .as file', 'run report.ae --cache')))
    .option('--print <address>', 'write this value to stdout, and all else to stderr')
    .option('--resume', 'reuse what the last run of this file completed')
    .option('--dry-run', 'check the file and show what each node may access, but run nothing')
    .option('--expand-only', 'print the file in the long form, but run nothing')
    .option('-o, --output <file>', 'where to write the result, or - for stdout (default: output.ae.json)')
    .action(async (file, options) => {
      if (options.expandOnly) return (await import('./check.ts')).expand(file, options);
      if (options.dryRun) return (await import('./check.ts')).check(file, options);
      return (await import('./run.ts')).run(file, options);
    });

  const check = add('check <file>', 'find mistakes without running anything', 'check report.ae');
  planning(takingInputs(check)).action(lazy(() => import('./check.ts'), 'check'));

  add('fmt <files...>', 'format files in place; - is stdin', 'fmt report.ae')
    .option('--check', 'change nothing, and exit 1 if a file would change')
    .action(lazy(() => import('./fmt.ts'), 'fmt'));

  const example = 'gen "total sales.csv by region" -o totals.ae';
  running(add('gen <description>', 'have a model write a pipeline that passes check', example))
    .option('-o, --output <file>', 'a new .ae or .as file to write it to (default: print it)')
    .option('--run', 'run it too')
    .action(lazy(() => import('./gen.ts'), 'gen'));

  add('audit [log]', 'review a run, by its file or its execution id', 'audit output.ae.json')
    .option('--no-model', 'send nothing to the model')
    .action(lazy(() => import('./audit.ts'), 'audit'));

  add('intents', 'list the known intents, such as std.math.sum', 'intents').action(
    lazy(() => import('./intents.ts'), 'intents'),
  );
  return pipeline;
}
