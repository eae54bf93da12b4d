import { Command } from 'commander';
import { command, lazy, positiveInteger, reporting } from '../command.ts';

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
  show.option('--last <n>', 'how many', positiveInteger, 30).action(lazy(logs, 'show'));
  log.addCommand(show.copyInheritedSettings(log), { isDefault: true });
  reporting(log, 'verify [file]', 'check the log, or an export of it', 'assay log verify audit.jsonl')
    .option('--keyring <dir>', "the public keys to trust (default: the target branch's, and your own)")
    .option('--older', 'accept an export that was made before the latest checkpoint')
    .action(lazy(logs, 'verify'));
  const prints = 'print the log as JSON Lines, ending with a signed checkpoint';
  command(log, 'export', prints, 'assay log export > audit.jsonl').action(async () => (await logs()).exportLines());
  reporting(log, 'note <text>', 'add a note or a ruling', 'assay log note --ruling "t3 may change the API"')
    .option('--ruling', 'it is a decision')
    .option('--task <id>', 'the task that it is about')
    .action(lazy(logs, 'note'));
  reporting(log, 'restore [file]', "bring back a lost log, from an export or Assay's own copy", 'assay log restore')
    .option('--keyring <dir>', "the public keys to trust (default: the target branch's, and your own)")
    .option('--older', 'accept a copy that was made before the latest checkpoint')
    .action(lazy(logs, 'restore'));
  reporting(log, 'restart', 'set the log aside and begin a new one; nothing is deleted', 'assay log restart').action(
    lazy(logs, 'restart'),
  );
  reporting(log, 'rebuild', 'rebuild all state from the log alone', 'assay log rebuild').action(lazy(logs, 'rebuild'));
}

function addReceiptCommands(program: Command): void {
  const receipt = command(program, 'receipt', 'show, verify and sign receipts', 'assay receipt verify HEAD');
  reporting(receipt, 'show <rev>', 'say what a receipt holds, without verifying it', 'assay receipt show HEAD').action(
    lazy(receipts, 'show'),
  );
  reporting(receipt, 'verify <rev-or-file>', 'check a receipt, offline', 'assay receipt verify HEAD')
    .option('--keyring <dir>', "the public keys to trust (default: the target branch's)")
    .option('--base <rev>', 'what the commit would be merged into: its keys and policy count')
    .option('--subject <file>', 'the file that the receipt must be about')
    .action(lazy(receipts, 'verify'));
  reporting(receipt, 'sign <file>', 'sign a file into FILE.receipt.json', 'assay receipt sign report.md').action(
    lazy(receipts, 'sign'),
  );
}

function addKeyCommands(program: Command): void {
  const key = command(program, 'key', 'manage signing keys', 'assay key list');
  reporting(key, 'new', 'sign with a new key from now on, and keep the old one', 'assay key new').action(
    lazy(keys, 'makeNew'),
  );
  reporting(key, 'list', 'list your key and those in this checkout', 'assay key list').action(lazy(keys, 'list'));
}
