import { Command } from 'commander';
import { command, positiveInteger, reporting } from '../command.ts';

const keys = () => import('./keys.ts');
const logs = () => import('./log.ts');
const receipts = () => import('./receipts.ts');

export function addKernelCommands(program: Command): void {
  addReceiptCommands(program);
  addKeyCommands(program);
  addLogCommands(program);
}

function addLogCommands(program: Command): void {
  const log = command(program, 'log', 'read, check and export the log', 'assay log verify');
  const show = reporting(new Command(), 'show', 'print the latest events', 'assay log show --last 100');
  show.option('--last <n>', 'how many', positiveInteger, 30).action(async (options) => (await logs()).show(options));
  log.addCommand(show.copyInheritedSettings(log), { isDefault: true });
  reporting(log, 'verify [file]', 'check the log, or an export of it', 'assay log verify audit.jsonl')
    .option('--keyring <dir>', "the public keys to trust (default: the target branch's, and your own)")
    .option('--older', 'accept an export that was made before the latest checkpoint')
    .action(async (file, options) => (await logs()).verify(file, options));
  command(
    log,
    'export',
    'print the log as JSON Lines, ending with a signed checkpoint',
    'assay log export > audit.jsonl',
  ).action(async () => (await logs()).exportLines());
  reporting(log, 'note <text>', 'add a note or a ruling', 'assay log note --ruling "t3 may change the API"')
    .option('--ruling', 'it is a decision')
    .option('--task <id>', 'the task that it is about')
    .action(async (text, options) => (await logs()).note(text, options));
  reporting(log, 'restore [file]', "bring back a lost log, from an export or Assay's own copy", 'assay log restore')
    .option('--keyring <dir>', "the public keys to trust (default: the target branch's, and your own)")
    .option('--older', 'accept a copy that was made before the latest checkpoint')
    .action(async (file, options) => (await logs()).restore(file, options));
  reporting(log, 'restart', 'set the log aside and begin a new one; nothing is deleted', 'assay log restart').action(
    async (options) => (await logs()).restart(options),
  );
  reporting(log, 'rebuild', 'rebuild all state from the log alone', 'assay log rebuild').action(async (options) =>
    (await logs()).rebuild(options),
  );
}

function addReceiptCommands(program: Command): void {
  const receipt = command(program, 'receipt', 'show, verify and sign receipts', 'assay receipt verify HEAD');
  reporting(receipt, 'show <rev>', 'say what a receipt holds, without verifying it', 'assay receipt show HEAD').action(
    async (target, options) => (await receipts()).show(target, options),
  );
  reporting(receipt, 'verify <rev-or-file>', 'check a receipt, offline', 'assay receipt verify HEAD')
    .option('--keyring <dir>', "the public keys to trust (default: the target branch's)")
    .option('--base <rev>', 'what the commit would be merged into: its keys and policy count')
    .option('--subject <file>', 'the file that the receipt must be about')
    .action(async (target, options) => (await receipts()).verify(target, options));
  reporting(receipt, 'sign <file>', 'sign a file into FILE.receipt.json', 'assay receipt sign report.md').action(
    async (file, options) => (await receipts()).sign(file, options),
  );
}

function addKeyCommands(program: Command): void {
  const key = command(program, 'key', 'manage signing keys', 'assay key list');
  reporting(key, 'new', 'sign with a new key from now on, and keep the old one', 'assay key new').action(
    async (options) => (await keys()).makeNew(options),
  );
  reporting(key, 'list', 'list your key and those in this checkout', 'assay key list').action(async (options) =>
    (await keys()).list(options),
  );
}
