import { type Command, Option } from 'commander';
import { command, lazy, positiveInteger, reporting } from '../command.ts';

const build = () => import('./build.ts');
const call = () => import('./call.ts');
const change = () => import('./change.ts');
const examine = () => import('./examine.ts');
const fill = () => import('./fill.ts');
const history = () => import('./history.ts');
const inspect = () => import('./inspect.ts');

export function addModuleCommands(program: Command): void {
  const firstSteps = 'assay module new greeter && assay module build';
  const module = command(program, 'module', 'have agents write code against a contract of yours', firstSteps);
  const add = (usage: string, description: string, example: string) =>
    reporting(module, usage, description, `assay module ${example}`);

  add('new <name>', 'create a working module, and add it to wiring.toml', 'new greeter --language py')
    .addOption(new Option('--language <language>', 'what to write it in').choices(['js', 'ts', 'py']).default('js'))
    .action(lazy(change, 'makeNew'));
  add('build [names...]', 'test the modules that changed, and make those that pass live', 'build')
    .option('--force', 'ignore cached verdicts')
    .action(lazy(build, 'build'));
  const aboutCall = 'run the live artifact in a sandbox (- reads the input from stdin)';
  add('call <name.op> [json]', aboutCall, `call greeter.greet '{"name": "world"}'`).action(lazy(call, 'call'));
  add('fill <name>', 'have agents write the implementation', 'fill greeter --agent codex --attempts 6')
    .option('--agent <name>', 'the agent (default: `agent` in assay.toml)')
    .option('--attempts <n>', 'the most agent runs in all (default: 4)', positiveInteger)
    .option('--parallel <n>', 'how many run side by side (default: half of them)', positiveInteger)
    .action(lazy(fill, 'fill'));
  add('split <name>', 'have an agent split a module, on a branch for you to merge', 'split greeter --agent codex')
    .option('--agent <name>', 'the agent (default: `agent` in assay.toml)')
    .option('--attempts <n>', 'the most agent runs (default: 3)', positiveInteger)
    .action(lazy(fill, 'split'));
  add('differ <name>', 'find inputs on which the admitted artifacts disagree', 'differ greeter')
    .option('--inputs <n>', 'how many for each operation (default: 200)', positiveInteger)
    .action(lazy(examine, 'differ'));
  add(
    'strength <name>',
    'put small faults into the live artifact, and count how many the tests catch',
    'strength greeter',
  )
    .option('--mutants <n>', 'the most to try (default: 200)', positiveInteger)
    .action(lazy(examine, 'strength'));
  add('types', 'write TypeScript declarations from the interfaces', 'types -o src/modules.d.ts')
    .option('-o, --output <file>', 'where (default: modules.d.ts, beside the wiring)')
    .action(lazy(inspect, 'types'));
  add('id [name]', 'list the contract and artifact ids, and the files that each covers', 'id greeter').action(
    lazy(inspect, 'id'),
  );
  add('gate', "check each module's size against its limits", 'gate').action(lazy(inspect, 'gate'));
  add('graph', 'show the wiring, and the state of each module', 'graph').action(lazy(inspect, 'graph'));
  add('ledger [name]', 'list past verdicts', 'ledger greeter').action(lazy(history, 'ledger'));
  add('lookup <digest>', 'find what a hash belongs to, from four or more of its digits', 'lookup a-1f3c').action(
    lazy(history, 'lookup'),
  );
  const receiptExample = 'assay module receipt greeter > greeter.json';
  const receipt = command(module, 'receipt <name>', "print the live artifact's signed receipt", receiptExample);
  receipt.action(lazy(history, 'receipt'));
  add(
    'pin <name> <artifact>',
    'keep an admitted artifact live, even when you build another',
    'pin greeter a-1f3c',
  ).action(lazy(change, 'pin'));
  add('unpin <name>', 'let builds choose the live artifact again', 'unpin greeter').action(lazy(change, 'unpin'));
  add(
    'revoke <name> <artifact>',
    'ban an artifact from ever being live again',
    'revoke greeter a-1f3c --why "Leaks names"',
  )
    .requiredOption('--why <text>', 'the reason, for the ledger')
    .action(lazy(change, 'revoke'));
  add(
    'checkout <name> [artifact]',
    "write the live artifact, or another, to the module's folder",
    'checkout greeter',
  ).action(lazy(change, 'checkout'));
  add(
    'promote <name> <file>',
    'move a held-out test or file of cases in with the visible ones',
    'promote greeter edge.test.js',
  ).action(lazy(change, 'promote'));
}
