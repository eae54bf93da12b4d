import { type Condition, conditionsOf, type Property, pathsIn } from '../formats/conformance.ts';
import { show, stepsOf } from '../values.ts';
import { type CaseFailure, type CaseRunner, exchange, failureOf, valueAt } from './cases.ts';
import { breach, type PathRoots, substitute } from './conditions.ts';
import { inputsFor } from './generate.ts';

/** Stops at the first input that breaks it. */
export async function runProperty(
  property: Property,
  count: number,
  runner: CaseRunner,
): Promise<CaseFailure | undefined> {
  const inputs = inputsFor(runner.schemas, property.op, count, property.name);
  const conditions = conditionsOf(property);
  const untried = new Set(conditions);
  for (const value of inputs) {
    const played = await play(property, value, runner);
    if (!played) continue;
    if ('code' in played) return played;
    for (const condition of conditions.filter((one) => applies(one, played.scope))) {
      untried.delete(condition);
      const what = breach(condition, played.scope);
      if (what) return { code: 'property-failed', what, detail: played.story };
    }
  }
  const [idle] = untried;
  if (!idle) return undefined;
  const why =
    inputs.length === 0
      ? 'no input could be made from the schema; give the schema some `examples`'
      : `on all ${inputs.length} inputs the module threw a declared error, or there was no ${idle.path}`;
  return { code: 'property-never-ran', what: `it never ran: ${why}` };
}

type Played = { scope: PathRoots; story: string } | CaseFailure | undefined;

/** Makes a property's calls for one input. Undefined where the module declined that input, as its interface allows. */
async function play(property: Property, input: unknown, { ask, schemas }: CaseRunner): Promise<Played> {
  const scope: PathRoots = { in: input };
  const lines: string[] = [];
  const failure = (code: string, what: string) => ({ code, what, detail: lines.join('\n') });
  for (const { as, op = property.op, in: template } of [{ as: 'out', in: { $: 'in' } }, ...property.calls]) {
    const value = substitute(template, scope) ?? null;
    // An input that the module itself made is not one that it may decline.
    const mayDecline = pathsIn(template).every(isFromInput);
    const badInput = schemas.complaint(op, 'in', value);
    if (badInput)
      return mayDecline ? undefined : failure('bad-input', `the input of "${as}" breaks its schema: ${badInput}`);
    const answer = await ask(op, value);
    if (answer.kind === 'silence') return { ...failureOf(answer), detail: `${op}(${show(value)})\n${answer.stderr}` };
    lines.push(exchange(op, value, answer));
    if (answer.kind === 'error') {
      const declined = mayDecline && schemas.operation(op)?.errors.includes(answer.code);
      return declined ? undefined : failure('property-failed', `${op} threw ${show(answer.code)}`);
    }
    const badOutput = schemas.complaint(op, 'out', answer.out);
    if (badOutput) return failure('bad-output', `the output breaks its schema: ${badOutput}`);
    scope[as] = answer.out;
  }
  return { scope, story: lines.join('\n') };
}

/** A claim says nothing about an input that lacks a field it names, or where neither of its sides exists. */
function applies({ path, operand }: Condition, scope: PathRoots): boolean {
  const paths = [path, ...pathsIn(operand)];
  const missing = paths.filter((one) => valueAt(scope, one) === undefined);
  return !missing.some(isFromInput) && !(paths.length > 1 && missing.length === paths.length);
}

function isFromInput(path: string): boolean {
  return stepsOf(path)[0] === 'in';
}
