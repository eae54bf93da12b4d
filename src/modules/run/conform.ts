import { type Reason, refusal } from '../../kernel/reason.ts';
import type { CheckEvidence } from '../../kernel/receipts/evidence.ts';
import { AssayError } from '../../util/errors.ts';
import type { Conformance } from '../formats/conformance.ts';
import type { Module } from '../read/module.ts';
import { isRecord, show } from '../values.ts';
import { type CaseFailure, type CaseRunner, failureOf, runCase } from './cases.ts';
import { type Guest, type GuestContext, hasEntry, withGuest } from './guest.ts';
import { Schemas } from './validate.ts';

const MAX_REASONS = 20;

export interface Examined {
  reasons: Reason[];
  check: CheckEvidence;
}

/** Sends cases across the process boundary. What they expect never enters the sandbox. */
export async function conform(module: Module, suites: Conformance[], context: GuestContext): Promise<Examined> {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  const check: CheckEvidence = { name: 'conformance', runner: 'conformance', kind: 'cross-process', ...counts };
  const empty = suites.find(({ cases, properties }) => cases.length + properties.length === 0);
  if (empty) return { check, reasons: [refusal('no-cases', `${empty.file} has no case and no property.`)] };
  if (!hasEntry(module)) {
    return { check, reasons: [refusal('no-entry', `The implementation has no ${module.toolchain.entry}.`)] };
  }
  const reasons = await withGuest(module, context, async (guest) => {
    const unfit = await describeFault(module, guest);
    return unfit ? [unfit] : examine(module, suites, guest, check);
  }).catch((error) => {
    if (error instanceof AssayError && error.code === 'bad-schema') return [refusal(error.code, error.message)];
    throw error;
  });
  return { reasons: reasons.slice(0, MAX_REASONS), check };
}

/** Whether it loads and offers every operation. A module with no entry makes no such promise. */
export async function loadFaults(module: Module, context: GuestContext): Promise<Reason[]> {
  const fault = hasEntry(module) && (await withGuest(module, context, (guest) => describeFault(module, guest)));
  return fault ? [fault] : [];
}

async function describeFault({ interface: face }: Module, guest: Guest): Promise<Reason | undefined> {
  const answer = await guest.ask('__describe', {});
  if (answer.kind === 'silence') {
    const { code, detail } = failureOf(answer);
    return refusal(code, `The module ${answer.what}.`, { detail });
  }
  if (answer.kind === 'error')
    return refusal('no-answer', 'The module does not load.', { detail: show(answer.message) });
  const listed = isRecord(answer.out) ? answer.out.operations : undefined;
  const offered: unknown[] = Array.isArray(listed) ? listed : Object.keys(isRecord(listed) ? listed : {});
  const missing = Object.keys(face.operations).filter((op) => !offered.includes(op));
  if (missing.length === 0) return undefined;
  return refusal('missing-operation', `The implementation lacks: ${missing.join(', ')}.`);
}

async function examine(module: Module, suites: Conformance[], guest: Guest, check: CheckEvidence): Promise<Reason[]> {
  const schemas = new Schemas(module.interface);
  const reasons: Reason[] = [];
  let isSilent = false;
  for (const suite of suites) {
    const ask: CaseRunner['ask'] = async (op, input) => {
      const answer = await guest.ask(op, input, suite.timeoutMs);
      isSilent = answer.kind === 'silence';
      return answer;
    };
    for (const { kind, name, run } of testsIn(suite, { schemas, ask })) {
      if (isSilent) {
        check.skipped++;
        continue;
      }
      const failure = await run();
      check[failure ? 'failed' : 'passed']++;
      if (!failure) continue;
      const more = { detail: failure.detail, where: { file: suite.file, test: name } };
      reasons.push(refusal(failure.code, `${kind} "${name}" failed: ${failure.what}.`, more));
    }
  }
  return reasons;
}

interface ConformanceTest {
  kind: 'Case' | 'Property';
  name: string;
  run(): Promise<CaseFailure | undefined>;
}

function* testsIn(suite: Conformance, runner: CaseRunner): Generator<ConformanceTest> {
  for (const [index, one] of suite.cases.entries()) {
    yield { kind: 'Case', name: one.name ?? `${index + 1}`, run: () => runCase(one, runner) };
  }
  for (const one of suite.properties) {
    const count = one.propertyInputs ?? suite.propertyInputs;
    const run = async () => (await import('./properties.ts')).runProperty(one, count, runner);
    yield { kind: 'Property', name: one.name, run };
  }
}
