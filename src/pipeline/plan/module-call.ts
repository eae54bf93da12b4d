import { AssayError } from '../../util/errors.ts';
import type { Node } from '../syntax/ast.ts';
import type { Faults } from './faults.ts';
import type { PlanOptions } from './plan.ts';

const MODULE_CALL = /^([^\s.]+)\.(\S+)$/;

export async function checkModuleCall(node: Node, { operationsOf }: PlanOptions, faults: Faults): Promise<void> {
  const { id, code, inputs, map, handler } = node;
  if (inputs.length > 1 || (inputs.length === 0 && !map && !handler)) {
    const message = `${id.name} calls a module, so it takes exactly one input.`;
    faults.error('bad-module-call', id.at, message, "Build the call's input in one node, and name it in ::IN.");
  }
  const [, name, operation = ''] = MODULE_CALL.exec(code.text) ?? [];
  if (!name)
    return faults.error(
      'bad-module-call',
      code.at,
      'The body of a MODULE node is name.op.',
      'As in { pricing.quote }.',
    );
  const known = await operationsOf?.(name).catch((error) => {
    if (!(error instanceof AssayError)) throw error;
    faults.error('unknown-module', code.at, error.message, error.hint);
  });
  if (!known || known.includes(operation)) return;
  const hint = faults.suggest(operation, () => known) ?? `It has: ${known.join(', ')}.`;
  faults.error('unknown-operation', code.at + name.length + 1, `${name} has no operation "${operation}".`, hint);
}
