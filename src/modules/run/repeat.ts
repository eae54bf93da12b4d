// A live call may be its process's first, or its thousandth. So what a module answers may not depend on which.

import { canonicalJson } from '../../kernel/digest.ts';
import { type Reason, refusal } from '../../kernel/reason.ts';
import { remembered } from '../../util/collections.ts';
import { allEnded } from '../../util/slots.ts';
import type { Conformance } from '../formats/conformance.ts';
import { exchange, isSameAnswer } from './cases.ts';
import type { Answer, NoAnswer } from './guest.ts';
import { Instance, isOutOfTime } from './instance.ts';
import type { RunContext } from './runtime.ts';
import { type Ask, type ConformanceTest, testsIn } from './suites.ts';
import type { Schemas } from './validate.ts';

const REPEATED_INPUTS = 20;
const SAMPLES = 8;
const SAMPLE_MS = 1000;
const MOST_REMEMBERED = 5000;
const ADVICE =
  'Keep no state between calls. If it reads the clock or randomness, or calls a module that does, say so in `impure`.';

/** Remembers a pure module's answers, and notices the first input that gets two. */
export class Answers {
  conflict: Reason | undefined;
  readonly #first = new Map<string, Exclude<Answer, NoAnswer>>();

  constructor(private readonly isPure: boolean) {}

  /** `pick` gives the instance that answers an operation. */
  asking(pick: (op: string) => Instance): Ask {
    return async (op, input, timeoutMs) => {
      const answer = await pick(op).ask(op, input, { timeoutMs });
      if (this.isPure && answer.kind !== 'silence') this.#note(op, input, answer);
      return answer;
    };
  }

  #note(op: string, input: unknown, answer: Exclude<Answer, NoAnswer>): void {
    const key = canonicalJson([op, input]);
    const first = this.#first.get(key);
    if (!first && this.#first.size < MOST_REMEMBERED) this.#first.set(key, answer);
    if (!first || isSameAnswer(first, answer)) return;
    const detail = [exchange(op, input, first), exchange(op, input, answer), ADVICE].join('\n');
    const message = `It declares nothing impure, and ${op} answered one input in two ways.`;
    this.conflict ??= refusal('nondeterministic', message, { detail });
  }
}

interface Repetition {
  /** It has answered the suites once. */
  instance: Instance;
  answers: Answers;
  schemas: Schemas;
  suites: Conformance[];
  /** Also asks for inputs that are generated from the schemas. */
  withSamples: boolean;
}

/** Asks again, backwards: in the same process, and then with a new process for each operation. */
export async function repeatFault(repetition: Repetition, context: RunContext): Promise<Reason | undefined> {
  const { instance, answers, schemas, suites, withSamples } = repetition;
  const apart = new Map<string, Instance>();
  const inSame = patiently(answers.asking(() => instance));
  const inNew = patiently(answers.asking((op) => remembered(apart, op, () => new Instance(instance.module, context))));
  const samples = withSamples ? await answeredSamples(instance, schemas, inSame) : [];
  const tests = [...testsIn(suites, schemas, REPEATED_INPUTS), ...samples].reverse();
  const rounds = [
    [inSame, ' when it ran again, so the module keeps state between calls'],
    [inNew, ' in a new process, so the module keeps state between calls'],
  ] as const;
  try {
    for (const [ask, how] of rounds) {
      for (const test of tests) {
        const failure = await test.run(ask, how);
        // With so few inputs, a property may well find none that it applies to.
        const isFault = failure && failure.code !== 'property-never-ran';
        if (answers.conflict || isFault) return answers.conflict ?? failure;
      }
    }
    return undefined;
  } finally {
    await allEnded([...apart.values()].map((one) => one.close()));
  }
}

/** The run's own time was meant for one round, so a process that has used it up is replaced. */
function patiently(ask: Ask): Ask {
  return async (...call) => {
    const answer = await ask(...call);
    return answer.kind === 'silence' && isOutOfTime(answer.ending) ? ask(...call) : answer;
  };
}

/** No contract says what these must give, so one that is slow or ends the process counts for nothing. */
async function answeredSamples({ module }: Instance, schemas: Schemas, ask: Ask): Promise<ConformanceTest[]> {
  const { inputsFor } = await import('./generate.ts');
  const samples: ConformanceTest[] = [];
  for (const op of Object.keys(module.interface.operations)) {
    for (const input of inputsFor(schemas, op, SAMPLES, op)) {
      if ((await ask(op, input, SAMPLE_MS)).kind === 'silence') break;
      samples.push({ run: async (again) => void (await again(op, input, SAMPLE_MS)) });
    }
  }
  return samples;
}
