// A live call may be its process's first, or its thousandth. So what a module answers may not depend on which.

import { canonicalJson } from '../../kernel/digest.ts';
import { type Reason, refusal } from '../../kernel/reason.ts';
import { remembered } from '../../util/collections.ts';
import { allEnded } from '../../util/slots.ts';
import type { Module } from '../read/module.ts';
import { exchange, isSameAnswer } from './cases.ts';
import type { Answer, NoAnswer } from './guest.ts';
import { Instance, isOutOfTime } from './instance.ts';
import type { Answerer, VerdictContext } from './realms.ts';
import type { Samples } from './samples.ts';
import type { Ask, ConformanceTest } from './suites.ts';

const SAMPLE_MS = 1000;
const MOST_REMEMBERED = 5000;
const ADVICE =
  'Keep no state between calls. If it reads the clock or randomness, or calls a module that does, say so in `impure`.';

/** Remembers a pure module's answers, and notices the first input that gets two. */
export class Answers {
  conflict: Reason | undefined;
  #first = new Map<string, Exclude<Answer, NoAnswer>>();

  constructor(private readonly isPure: boolean) {}

  copy(): Answers {
    const copy = new Answers(this.isPure);
    copy.conflict = this.conflict;
    copy.#first = new Map(this.#first);
    return copy;
  }

  /** `pick` gives what answers an operation. */
  asking(pick: (op: string) => Answerer): Ask {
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
  /** It has answered the tests once. */
  instance: Instance;
  answers: Answers;
  tests: ConformanceTest[];
  samples: Samples;
}

type LaterReason = Promise<Reason | undefined>;

/** Asks again, backwards: in the same process, and then with a new process for each operation. */
export async function repeatFault(
  { instance, answers, tests, samples }: Repetition,
  context: VerdictContext,
): LaterReason {
  const backwards = [...tests, ...(await answered(samples, instance, answers))].reverse();
  const apart = (open: () => Answerer, own: Answers) => faultApart(backwards, open, own);
  return (await faultAgain(backwards, instance, answers)) ?? inNewProcesses(instance.module, context, answers, apart);
}

/** The same for a module that has no cases, and so no process yet. */
export function sampleFault(module: Module, samples: Samples, context: VerdictContext): LaterReason {
  return inNewProcesses(module, context, new Answers(true), async (open, answers) => {
    const first = open();
    const backwards = (await answered(samples, first, answers)).reverse();
    return (await faultAgain(backwards, first, answers)) ?? faultApart(backwards, open, answers);
  });
}

/** Gives `find` as many as it opens. Where realms show that it finds nothing, none is started. */
async function inNewProcesses(
  module: Module,
  context: VerdictContext,
  answers: Answers,
  find: (open: () => Answerer, answers: Answers) => LaterReason,
): LaterReason {
  if (await context.realms?.confirm(module, context, async (open) => !(await find(open, answers.copy())))) return;
  const opened: Instance[] = [];
  const open = () => {
    const instance = new Instance(module, context);
    opened.push(instance);
    return instance;
  };
  return find(open, answers).finally(() => allEnded(opened.map((one) => one.close())));
}

function faultAgain(tests: ConformanceTest[], same: Answerer, answers: Answers): LaterReason {
  return firstFault(tests, () => same, answers, ' when it ran again');
}

function faultApart(tests: ConformanceTest[], open: () => Answerer, answers: Answers): LaterReason {
  const apart = new Map<string, Answerer>();
  return firstFault(tests, (op) => remembered(apart, op, open), answers, ' in a new process');
}

async function firstFault(
  tests: ConformanceTest[],
  pick: (op: string) => Answerer,
  answers: Answers,
  how: string,
): LaterReason {
  const ask = patiently(answers.asking(pick));
  for (const test of tests) {
    const failure = await test.run(ask, `${how}, so the module keeps state between calls`);
    // With so few inputs, a property may well find none that it applies to.
    const isFault = failure && failure.code !== 'property-never-ran';
    if (answers.conflict || isFault) return answers.conflict ?? failure;
  }
  return undefined;
}

/** The run's own time was meant for one round, so a process that has used it up is replaced. */
function patiently(ask: Ask): Ask {
  return async (...call) => {
    const answer = await ask(...call);
    return answer.kind === 'silence' && isOutOfTime(answer.ending) ? ask(...call) : answer;
  };
}

/** No contract says what these must give, so one that is slow or ends the process counts for nothing. */
async function answered(samples: Samples, answerer: Answerer, answers: Answers): Promise<ConformanceTest[]> {
  const ask = patiently(answers.asking(() => answerer));
  const tests: ConformanceTest[] = [];
  for (const [op, inputs] of samples) {
    for (const input of inputs) {
      if ((await ask(op, input, SAMPLE_MS)).kind === 'silence') break;
      tests.push({ run: async (again) => void (await again(op, input, SAMPLE_MS)) });
    }
  }
  return tests;
}
