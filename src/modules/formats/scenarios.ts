import * as z from 'zod/mini';
import { count, positive, text } from '../../kernel/policy/values.ts';
import type { KeyPath } from '../../util/schema-issue.ts';
import { didYouMean } from '../../util/suggest.ts';
import { own, stepsOf } from '../values.ts';
import type { Interfaces } from '../wiring/edges.ts';
import { annotated } from './annotated.ts';
import { claim, conditionsOf, DEFAULT_TIMEOUT_MS, described, input, pathsIn } from './conformance.ts';
import { type Expected, expectedIn, expectFailure, type Failure, failureIn, isFailingStep } from './expectations.ts';
import { propertyNames } from './interface.ts';
import { badJson, linesIn, parseJson, requireExactIntegers, type SourceFile } from './json.ts';
import type { Schema } from './schema.ts';

const given = z._default(z.record(z.string(), z.unknown(), 'must be an object'), () => ({}));
const claims = z._default(z.array(claim), () => []);
const call = { ...described, node: text, op: text, as: z.optional(text), take: z.optional(text) };
const step = z.strictObject({ ...call, in: input });
const move = z.strictObject({ ...call, in: z.optional(z.unknown()), must: claims });

const story = z.strictObject({
  ...described,
  name: text,
  given,
  steps: z.array(step).check(z.minLength(1)),
  expect: z.optional(z.unknown()),
  expectFailure,
  must: claims,
});

const machine = z.strictObject({
  ...described,
  name: text,
  given,
  steps: z.record(z.string(), move),
  start: text,
  states: z.record(
    z.string(),
    z.strictObject({ ...described, allow: z._default(z.record(z.string(), text), () => ({})), invariants: claims }),
  ),
  invariants: claims,
  walks: z._default(count.check(z.maximum(10_000)), 50),
  length: z._default(count.check(z.maximum(1000)), 30),
});

export const scenariosSchema = annotated({
  timeoutMs: z._default(positive, DEFAULT_TIMEOUT_MS),
  scenarios: z._default(z.array(story), () => []),
  machines: z._default(z.array(machine), () => []),
});

type WrittenStory = z.output<typeof story>;
export type Story = Pick<WrittenStory, 'given' | 'steps' | 'must'> & { values: Expected['values']; failure?: Failure };
export type Machine = z.output<typeof machine>;
export type Step = z.output<typeof step>;
export type Move = z.output<typeof move>;

/** A fixed list of steps, or a state machine. */
export type Scenario = ({ story: Story } | { machine: Machine }) & { name: string; line: number; timeoutMs: number };

export function callsIn(scenario: Scenario): (Step | Move)[] {
  return 'story' in scenario ? scenario.story.steps : Object.values(scenario.machine.steps);
}

export function parseScenarios(source: SourceFile, interfaces: Interfaces): Scenario[] {
  const fields = new Set([...interfaces.values()].flatMap((face) => (face ? [...propertyNames(face)] : [])));
  const { scenarios, machines, timeoutMs } = parseJson(source, scenariosSchema, (key) => fields.has(key));
  requireExactIntegers(source);
  const lineOf = linesIn(source);
  const about = (name: string, at: KeyPath) => ({ name, line: lineOf(at), timeoutMs });
  const checker = (at: KeyPath) => new Names(source, interfaces, at);
  return [
    ...scenarios.map((one, index) => ({
      story: readStory(one, checker(['scenarios', index])),
      ...about(one.name, ['scenarios', index]),
    })),
    ...machines.map((one, index) => {
      checkMachine(one, checker(['machines', index]));
      return { machine: one, ...about(one.name, ['machines', index]) };
    }),
  ];
}

/** Checks the names that one scenario uses. Each path of keys starts inside that scenario. */
class Names {
  constructor(
    private readonly source: SourceFile,
    private readonly interfaces: Interfaces,
    private readonly at: KeyPath,
  ) {}

  fault(path: KeyPath, message: string, hint?: string) {
    return badJson(this.source, [...this.at, ...path], message, hint);
  }

  oneOf(kind: string, name: string, known: string[], path: KeyPath): void {
    if (known.includes(name)) return;
    throw this.fault(
      path,
      `there is no ${kind} "${name}".`,
      didYouMean(name, known) ?? `There are: ${known.join(', ')}.`,
    );
  }

  call({ node, op, in: template }: Step | Move, roots: string[], path: KeyPath): void {
    this.oneOf('node', node, [...this.interfaces.keys()], [...path, 'node']);
    const operations = this.interfaces.get(node)?.operations;
    if (operations) this.oneOf('operation', op, Object.keys(operations), [...path, 'op']);
    this.paths(pathsIn(template), roots, [...path, 'in']);
  }

  outputOf({ node, op }: Step): Schema {
    return own(this.interfaces.get(node)?.operations, op)?.out ?? true;
  }

  paths(paths: string[], roots: string[], path: KeyPath): void {
    const lost = paths.find((one) => !roots.includes(stepsOf(one)[0] ?? ''));
    if (lost !== undefined) throw this.fault(path, `the path "${lost}" starts at none of: ${roots.join(', ')}.`);
  }

  claims(must: Story['must'], roots: string[], path: KeyPath): void {
    for (const [index, one] of conditionsOf({ must }).entries())
      this.paths([one.path, ...pathsIn(one.operand)], roots, [...path, index]);
  }
}

function readStory({ given, steps, must, ...written }: WrittenStory, names: Names): Story {
  const roots = ['given', ...Object.keys(given)];
  for (const [index, one] of steps.entries()) {
    names.call(one, roots, ['steps', index]);
    if (one.as) roots.push(one.as);
  }
  roots.push('out');
  const kept = ['given', 'out', ...steps.flatMap(({ as }) => as ?? [])];
  const expected = expectedIn(written.expect, names.outputOf(steps.at(-1) as Step), kept);
  if (!expected) {
    const hint = 'For example: {"first.n": 2}, or [{"atLeast": ["first.n", 1]}].';
    throw names.fault(
      ['expect'],
      'expect must be an object of paths and their values, or a list of comparisons.',
      hint,
    );
  }
  const { values, claims } = expected;
  for (const { path, value, at } of values) names.paths([path, ...pathsIn(value)], roots, ['expect', ...at]);
  names.claims(claims, roots, ['expect']);
  names.claims(must, roots, ['must']);
  const failure = failureIn(written.expectFailure);
  if (failure && !steps.some((one, index) => isFailingStep(failure, one, index)))
    throw names.fault(['expectFailure'], 'expectFailure names no step of this scenario.');
  return { given, steps, values, must: [...claims, ...must], failure };
}

function checkMachine({ given, steps, start, states, invariants }: Machine, names: Names): void {
  const roots = [...new Set(['given', ...Object.keys(given), ...Object.values(steps).flatMap(({ as }) => as ?? [])])];
  for (const [name, one] of Object.entries(steps)) {
    names.call(one, roots, ['steps', name]);
    names.claims(one.must, [...roots, 'before', 'in', 'out'], ['steps', name, 'must']);
  }
  names.oneOf('state', start, Object.keys(states), ['start']);
  names.claims(invariants, roots, ['invariants']);
  for (const [name, state] of Object.entries(states)) {
    names.claims(state.invariants, roots, ['states', name, 'invariants']);
    for (const [allowed, next] of Object.entries(state.allow)) {
      names.oneOf('step', allowed, Object.keys(steps), ['states', name, 'allow', allowed]);
      names.oneOf('state', next, Object.keys(states), ['states', name, 'allow', allowed]);
    }
  }
  const reached = new Set([start]);
  for (const name of reached) for (const next of Object.values(own(states, name)?.allow ?? {})) reached.add(next);
  const lost = Object.keys(states).find((name) => !reached.has(name));
  if (lost !== undefined) throw names.fault(['states', lost], `no step leads to the state "${lost}".`);
  if (Object.keys(own(states, start)?.allow ?? {}).length === 0)
    throw names.fault(['states', start], 'the first state allows no step.');
}
