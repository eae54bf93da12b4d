// Seeded random walks through a state machine. Modules keep no state, so a walk carries it in its own values.

import { conditionsOf, pathOf, pathsIn } from '../formats/conformance.ts';
import type { Machine, Move } from '../formats/scenarios.ts';
import type { CaseFailure } from '../run/cases.ts';
import { breach, type PathRoots, substitute } from '../run/conditions.ts';
import { dice, inputsFor } from '../run/generate.ts';
import { shrink } from '../run/shrink.ts';
import { isRecord, own, stepsOf } from '../values.ts';
import { failed, keeping, lineOf, type Stage } from './stage.ts';
import { missingFrom } from './story.ts';

const INPUTS_PER_STEP = 100;
/** One turn in five tries a step that the state may not allow. */
const STRAYS = [true, false, false, false, false];

/** A step's name, and a generated input that fills in what the step leaves out. */
type Turn = [step: string, drawn: unknown];

export async function explore(machine: Machine, stage: Stage): Promise<CaseFailure | undefined> {
  const { name, steps, states, walks, length } = machine;
  const drawn = new Map(
    Object.entries(steps).map(([key, { node, op }]) => [key, inputsFor(stage.schemas(node), op, INPUTS_PER_STEP, key)]),
  );
  const untried = new Set(
    Object.entries(states).flatMap(([state, { allow }]) => Object.keys(allow).map((step) => wayOf(step, state))),
  );
  for (let count = 0; count < walks; count++) {
    const pick = dice(`${name} ${count}`, 3 * length);
    const [walk, turns] = [new Walk(machine, stage, (way) => untried.delete(way)), [] as Turn[]];
    while (turns.length < length) {
      const allowed = Object.keys(walk.allowed);
      const isStray = pick(STRAYS) || allowed.length === 0;
      const step = pick(isStray ? Object.keys(steps) : allowed) ?? '';
      const turn: Turn = [step, pick(drawn.get(step) ?? []) ?? null];
      turns.push(turn);
      const failure = await walk.take(turn);
      if (failure) return shortest(failure, turns, machine, stage);
    }
  }
  const [idle] = untried;
  const advice = 'Give the schemas `examples`, or raise `walks` or `length`.';
  return idle === undefined
    ? undefined
    : { code: 'scenario-never-ran', what: `${idle} never succeeded`, detail: advice };
}

const wayOf = (step: string, state: string) => `the step "${step}" in the state "${state}"`;

async function shortest(first: CaseFailure, turns: Turn[], machine: Machine, stage: Stage): Promise<CaseFailure> {
  let failure = first;
  const stillFails = async (fewer: Turn[]) => {
    const walk = new Walk(machine, stage);
    for (const turn of fewer.every(([step, drawn]) => own(machine.steps, step) && drawn !== undefined) ? fewer : []) {
      const found = await walk.take(turn);
      failure = found ?? failure;
      if (found) return true;
    }
    return false;
  };
  // Each try of a call that hangs would take its whole time.
  if (first.code !== 'over-limit') await shrink(turns, stillFails);
  return failure;
}

class Walk {
  readonly #lines: string[] = [];
  #state: string;
  #scope: PathRoots;

  constructor(
    private readonly machine: Machine,
    private readonly stage: Stage,
    private readonly onTaken?: (way: string) => void,
  ) {
    this.#state = machine.start;
    this.#scope = { given: machine.given, ...machine.given };
  }

  get allowed(): Record<string, string> {
    return own(this.machine.states, this.#state)?.allow ?? {};
  }

  /** A step that lacks a value, or that declines with a declared error, changes nothing. */
  async take([name, drawn]: Turn): Promise<CaseFailure | undefined> {
    const step = own(this.machine.steps, name);
    if (!step || missingFrom(step.in, this.#scope) !== undefined) return undefined;
    const [schemas, way, next] = [this.stage.schemas(step.node), wayOf(name, this.#state), own(this.allowed, name)];
    const isDrawn = step.in === undefined || (isRecord(step.in) && !pathOf(step.in) && isRecord(drawn));
    if (isDrawn && schemas.complaint(step.op, 'in', drawn)) return undefined;
    const input = this.#inputOf(step, isDrawn ? drawn : undefined);
    const result = await this.stage.call(step, input);
    this.#lines.push(`${this.#state}: ${lineOf(step, input, result)}`);
    if (result.kind !== 'out') {
      const isDeclared = result.kind === 'thrown' && schemas.operation(step.op)?.errors.includes(result.code);
      const isDeclined = isDeclared || (result.kind === 'refused' && next === undefined);
      return isDeclined ? undefined : failed(`${way} failed with ${result.code}`, this.#lines, result);
    }
    if (next === undefined) return failed(`${way} succeeded, and is not allowed there`, this.#lines);
    this.onTaken?.(way);
    const before = this.#scope;
    [this.#state, this.#scope] = [next, keeping(before, step, result.out)];
    const what = this.#breach(step, { ...this.#scope, before, in: input, out: result.out });
    return what === undefined ? undefined : failed(`after ${way}, ${what}`, this.#lines);
  }

  #inputOf({ in: template }: Move, drawn: unknown): unknown {
    const fixed = substitute(template, this.#scope);
    return isRecord(drawn) && isRecord(fixed) ? { ...drawn, ...fixed } : (drawn ?? fixed ?? null);
  }

  /** A claim waits until some step has made the values that it names. */
  #breach(step: Move, scope: PathRoots): string | undefined {
    const must = [
      ...step.must,
      ...this.machine.invariants,
      ...(own(this.machine.states, this.#state)?.invariants ?? []),
    ];
    const isMade = (path: string) => {
      const [root = '', next = ''] = stepsOf(path);
      return root === 'before' ? next in (scope.before as PathRoots) : root in scope;
    };
    const due = conditionsOf({ must }).filter(({ path, operand }) => [path, ...pathsIn(operand)].every(isMade));
    return due.map((condition) => breach(condition, scope)).find(Boolean);
  }
}
