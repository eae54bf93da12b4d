import type { Command } from 'commander';
import { command, reporting } from '../command.ts';

const keys = () => import('./keys.ts');
const receipts = () => import('./receipts.ts');

export function addKernelCommands(program: Command): void {
  const receipt = command(program, 'receipt', 'show, verify and sign receipts', 'assay receipt verify HEAD');
  reporting(receipt, 'show <rev>', 'say what a receipt holds, without verifying it', 'assay receipt show HEAD').action(
    async (target, options) => (await receipts()).show(target, options),
  );
  reporting(receipt, 'verify <rev-or-file>', 'check a receipt, offline', 'assay receipt verify HEAD')
    .option('--keyring <dir>', "the public keys to trust (default: the target branch's)")
    .option('--subject <file>', 'the file that the receipt must be about')
    .action(async (target, options) => (await receipts()).verify(target, options));
  reporting(receipt, 'sign <file>', 'sign a file into FILE.receipt.json', 'assay receipt sign report.md').action(
    async (file, options) => (await receipts()).sign(file, options),
  );

  const key = command(program, 'key', 'manage signing keys', 'assay key list');
  reporting(key, 'new', 'sign with a new key from now on, and keep the old one', 'assay key new').action(
    async (options) => (await keys()).makeNew(options),
  );
  reporting(key, 'list', 'list your key and those in this checkout', 'assay key list').action(async (options) =>
    (await keys()).list(options),
  );
}
