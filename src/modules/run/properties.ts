import { type Condition, conditionsOf, type Property, pathOf, pathsIn, type Relation } from '../formats/conformance.ts';
import { isRecord, show, stepsOf } from '../values.ts';
import { type CaseFailure, type CaseRunner, exchange, failureOf, isSame, sizeOf, valueAt } from './cases.ts';
import { generate } from './generate.ts';

/** The values that paths start from. */
type PathRoots = Record<string, unknown>;

const numbers = (holds: (a: number, b: number) => boolean) => (a: unknown, b: unknown) =>
  typeof a === 'number' && typeof b === 'number' && holds(a, b);

const RELATIONS: Record<Relation, { words: string; holds(actual: unknown, operand: unknown): boolean }> = {
  equal: { words: 'equal', holds: isSame },
  is: { words: 'be', holds: isSame },
  notEqual: { words: 'differ from', holds: (a, b) => !isSame(a, b) },
  atMost: { words: 'be at most', holds: numbers((a, b) => a <= b) },
  atLeast: { words: 'be at least', holds: numbers((a, b) => a >= b) },
  count: { words: 'have the length', holds: (a, b) => sizeOf(a) !== undefined && sizeOf(a) === (sizeOf(b) ?? b) },
};

/** Stops at the first input that breaks it. Short inputs go first, so that one is easy to read. */
export async function runProperty(
  property: Property,
  count: number,
  runner: CaseRunner,
): Promise<CaseFailure | undefined> {
  const schema = runner.schemas.operation(property.op)?.in ?? true;
  const inputs = generate(schema, count, property.name, (value) => !runner.schemas.complaint(property.op, 'in', value))
    .map((value) => ({ value, length: JSON.stringify(value).length }))
    .sort((a, b) => a.length - b.length);
  const conditions = conditionsOf(property);
  const untried = new Set(conditions);
  for (const { value } of inputs) {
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

function breach({ relation, path, operand }: Condition, scope: PathRoots): string | undefined {
  const [actual, expected] = [valueAt(scope, path), substitute(operand, scope)];
  const { words, holds } = RELATIONS[relation];
  if (actual !== undefined && expected !== undefined && holds(actual, expected)) return undefined;
  const other = pathOf(operand) ? `${pathOf(operand)}, which is ${show(expected)}` : show(expected);
  return `${path} is ${show(actual)}, and must ${words} ${other}`;
}

function substitute(template: unknown, scope: PathRoots): unknown {
  const path = pathOf(template);
  if (path !== undefined) return valueAt(scope, path);
  if (Array.isArray(template)) return template.map((item) => substitute(item, scope) ?? null);
  if (!isRecord(template)) return template;
  const fields = Object.entries(template).map(([key, item]) => [key, substitute(item, scope)]);
  return Object.fromEntries(fields.filter(([, item]) => item !== undefined));
}

function isFromInput(path: string): boolean {
  return stepsOf(path)[0] === 'in';
}
