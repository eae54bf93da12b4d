import { type Reason, refusal } from '../../kernel/reason.ts';
import type { CheckEvidence } from '../../kernel/receipts/evidence.ts';
import { AssayError, ignoring } from '../../util/errors.ts';
import type { Conformance } from '../formats/conformance.ts';
import type { Module } from '../read/module.ts';
import { isRecord, show } from '../values.ts';
import { failureOf } from './cases.ts';
import { hasEntry } from './guest.ts';
import { type Instance, withInstance } from './instance.ts';
import type { VerdictContext } from './realms.ts';
import { Answers, repeatFault, sampleFault } from './repeat.ts';
import type { RunContext } from './runtime.ts';
import { samplesOf } from './samples.ts';
import { type Ask, type ConformanceTest, testsIn } from './suites.ts';

const MAX_REASONS = 20;
const REPEATED_INPUTS = 20;

export interface Examined {
  reasons: Reason[];
  check: CheckEvidence;
}

/** `cases`: what passes is asked again. `samples`: so are generated inputs, where the module is pure. */
export type Repeat = 'nothing' | 'cases' | 'samples';

/** Sends cases across the process boundary. What they expect never enters the sandbox. */
export async function conform(
  module: Module,
  suites: Conformance[],
  repeat: Repeat,
  context: VerdictContext,
): Promise<Examined> {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  const check: CheckEvidence = { name: 'conformance', runner: 'conformance', kind: 'cross-process', ...counts };
  const empty = suites.find(({ cases, properties }) => cases.length + properties.length === 0);
  if (empty) return { check, reasons: [refusal('no-cases', `${empty.file} has no case and no property.`)] };
  if (!hasEntry(module)) {
    return { check, reasons: [refusal('no-entry', `The implementation has no ${module.toolchain.entry}.`)] };
  }
  const isPure = module.interface.impure.length === 0;
  const { Schemas } = await import('./validate.ts');
  const [schemas, answers] = [new Schemas(module.interface), new Answers(isPure)];
  const reasons = await withInstance(module, context, async (instance) => {
    const unfit = await describeFault(instance);
    if (unfit) return [unfit];
    const failures = await runAll(
      testsIn(suites, schemas),
      answers.asking(() => instance),
      check,
    );
    if (failures.length > 0 || repeat === 'nothing') return failures;
    const samples = isPure && repeat === 'samples' ? await samplesOf(module, context) : [];
    const tests = testsIn(suites, schemas, REPEATED_INPUTS);
    const fault = await repeatFault({ instance, answers, tests, samples }, context);
    return fault ? [fault] : [];
  }).catch((error) => {
    if (error instanceof AssayError && error.code === 'bad-schema') return [refusal(error.code, error.message)];
    throw error;
  });
  return { reasons: reasons.slice(0, MAX_REASONS), check };
}

/** Whether it loads and offers every operation. A module with no entry makes no such promise. */
export async function loadFaults(module: Module, context: RunContext): Promise<Reason[]> {
  const fault = hasEntry(module) && (await withInstance(module, context, describeFault));
  return fault ? [fault] : [];
}

/** For a pure module that has only tests, which call it in their own process. Its schemas are not judged here. */
export async function sampleFaults(module: Module, context: VerdictContext): Promise<Reason[]> {
  const samples = await samplesOf(module, context).catch(ignoring('bad-schema'));
  const fault = samples && (await sampleFault(module, samples, context));
  return fault ? [fault] : [];
}

async function describeFault(instance: Instance): Promise<Reason | undefined> {
  const answer = await instance.describe();
  if (answer.kind === 'silence') {
    const { code, detail } = failureOf(answer);
    return refusal(code, `The module ${answer.what}.`, { detail });
  }
  if (answer.kind === 'error')
    return refusal('no-answer', 'The module does not load.', { detail: show(answer.message) });
  const listed = isRecord(answer.out) ? answer.out.operations : undefined;
  const offered: unknown[] = Array.isArray(listed) ? listed : Object.keys(isRecord(listed) ? listed : {});
  const missing = Object.keys(instance.module.interface.operations).filter((op) => !offered.includes(op));
  if (missing.length === 0) return undefined;
  return refusal('missing-operation', `The implementation lacks: ${missing.join(', ')}.`);
}

async function runAll(tests: ConformanceTest[], ask: Ask, check: CheckEvidence): Promise<Reason[]> {
  const reasons: Reason[] = [];
  for (const [index, test] of tests.entries()) {
    const failure = await test.run(ask);
    check[failure ? 'failed' : 'passed']++;
    if (failure) reasons.push(failure);
    if (failure?.code !== 'no-answer' && failure?.code !== 'over-limit') continue;
    check.skipped = tests.length - index - 1;
    break;
  }
  return reasons;
}
