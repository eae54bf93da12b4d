// --print, which makes a pipeline one stage of a shell pipe.
import { nameMeantBy } from '../../pipeline/plan/inputs.ts';
import type { PipelineRun } from '../../pipeline/run.ts';
import { addressesWrittenBy } from '../../pipeline/syntax/ast.ts';
import { parseProgram } from '../../pipeline/syntax/parse.ts';
import { Source } from '../../pipeline/syntax/source.ts';
import { type JsonText, kindOfJson, plainText } from '../../pipeline/value.ts';
import { AssayError } from '../../util/errors.ts';
import { print } from '../ui/output.ts';
import { printable } from '../ui/style.ts';

/** Asked before any node runs, so that a slip costs no run. */
export function addressIn(source: string, file: string, asked: string): string {
  const names = parseProgram(new Source(source, file)).roots.flatMap(({ context, nodes }) => [
    ...context.map(({ key }) => key),
    ...nodes.flatMap(addressesWrittenBy),
  ]);
  return nameMeantBy(asked, new Set(names.map(({ name }) => name)), 'address');
}

export function printValue({ values, secretAddresses }: PipelineRun, address: string): void {
  const json = values.get(address) as JsonText | undefined;
  if (json === undefined || secretAddresses.has(address)) {
    const why = json ? 'is secret' : 'has no value, since its node did not complete';
    const hint = json && 'With --env NAME@HOST, a node can use a token and give a result that is not secret.';
    throw new AssayError('no-value', `${address} ${why}. Nothing was printed.`, { hint, exitCode: 1 });
  }
  if (process.stdout.isTTY) print(printable(plainText(json).replace(/\n$/, '')));
  else process.stdout.write(kindOfJson(json) === 'string' ? plainText(json) : `${json}\n`);
}
