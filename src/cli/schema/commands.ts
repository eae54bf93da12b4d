import type { Command } from 'commander';
import { command, lazy } from '../command.ts';

export function addSchemaCommand(program: Command): void {
  const description = 'print the JSON Schema of a kind of file, for an editor; with no name, list them';
  command(program, 'schema [name]', description, 'assay schema assay > assay.schema.json')
    .option('-o, --output <folder>', 'write each as NAME.schema.json in this folder')
    .action(lazy(() => import('./schema.ts'), 'schema'));
}
