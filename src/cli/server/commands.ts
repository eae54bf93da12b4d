import { type Command, InvalidArgumentError } from 'commander';
import { collect, command, integer, lazy, positiveInteger, reporting } from '../command.ts';
import { host, level, seconds } from '../pipeline/commands.ts';

function port(value: string): number {
  if (integer(value) < 0 || Number(value) > 65535) throw new InvalidArgumentError('It must be from 0 to 65535.');
  return Number(value);
}

function withPipelineBounds(target: Command): Command {
  return target
    .option('--safety <level>', 'the highest safety level that a pipeline may use, l0 to l4 (default: l2)', level)
    .option('--verify-effects', 'block a node whose code needs more than its tag')
    .option('--dir <folder>', "pipelines' working folder (default: an empty one for each run)")
    .option(
      '--env <name>',
      'give pipelines this variable as a secret, or as NAME@HOST only for that host; repeatable',
      collect,
    )
    .option('--allow-host <host>', 'let nodes from l1 up reach this host, even a private one; repeatable', host)
    .option('--timeout <seconds>', 'the time limit for each node (default: 300)', seconds)
    .option('--memory <mb>', 'the memory limit for each node (default: 2048)', positiveInteger)
    .option('--disk <mb>', 'how much each node may write (default: 16384)', positiveInteger)
    .option('--max-runs <n>', 'how many pipelines run at once (default: the number of cores)', positiveInteger);
}

export function addServerCommands(program: Command): void {
  const serve = reporting(program, 'serve', 'serve the dashboard and the REST API on localhost', 'assay serve --open')
    .option('--port <n>', 'the port; 0 takes any free one', port, 3737)
    .option('--work', 'also run queued tasks, as `assay wave --watch` does')
    .option('--open', 'open the dashboard in a browser');
  withPipelineBounds(serve).action(lazy(() => import('./serve.ts'), 'serve'));

  const example = 'claude mcp add assay -- assay mcp';
  const mcp = command(program, 'mcp', 'offer Assay to an agent as MCP tools, on stdio', example);
  withPipelineBounds(mcp).action(lazy(() => import('./mcp.ts'), 'mcp'));
}

export function addLensCommand(pipeline: Command): void {
  const description = 'write a run as one HTML file, by its file or its execution id';
  reporting(pipeline, 'lens [log]', description, 'assay pipeline lens')
    .option('-o, --output <file>', 'where to write it, or - for stdout (default: lens.html)')
    .option('--empty', 'put no run inside: it takes one by drag and drop, or from beside it when served')
    .action(lazy(() => import('./lens.ts'), 'lens'));
}
