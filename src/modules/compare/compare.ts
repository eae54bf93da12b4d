import { canonicalJson } from '../../kernel/digest.ts';
import { remembered } from '../../util/collections.ts';
import { allEnded } from '../../util/slots.ts';
import { DEFAULT_TIMEOUT_MS } from '../formats/conformance.ts';
import { isLock } from '../formats/packages.ts';
import { closureOf } from '../read/links.ts';
import { casesIn, type Module } from '../read/module.ts';
import { difference, isSameAnswer } from '../run/cases.ts';
import type { Answer } from '../run/guest.ts';
import { Instance } from '../run/instance.ts';
import type { RunContext } from '../run/runtime.ts';
import { shrink } from '../run/shrink.ts';
import { Schemas } from '../run/validate.ts';
import { probesFor } from './inputs.ts';

const MOST_KINDS = 10;
const MOST_OF_A_KIND = 3;
/** Past this many further calls, only a disagreement of a new kind is shrunk. */
const MOST_SHRINKING = 3000;
/** Each one costs a new process, or a whole time limit. */
const MOST_SILENCES = 3;

export interface Disagreement {
  op: string;
  input: unknown;
  /** In the order of the modules. */
  answers: Answer[];
}

export interface Comparison {
  /** How many inputs each operation was sent. */
  inputs: Record<string, number>;
  /** A few of each kind, shrunk. */
  disagreements: Disagreement[];
}

interface CompareOptions {
  /** For each operation. */
  inputs: number;
  /** Whether an answer does as well as the first module's. */
  agrees?(first: Answer, other: Answer): boolean;
}

/** Sends the same inputs to implementations of one interface, with the clock and randomness fixed. */
export async function compare(
  modules: [Module, ...Module[]],
  terms: CompareOptions,
  context: RunContext,
): Promise<Comparison> {
  const [first] = modules;
  const { store } = context;
  const schemas = new Schemas(first.interface);
  const suites = casesIn(first, first.contract.conformance, (digest) => store.get(digest));
  const timeoutMs = Math.max(...suites.map((suite) => suite.timeoutMs), suites.length > 0 ? 0 : DEFAULT_TIMEOUT_MS);
  const sources = modules.map((module) => sourceOf(module, context));
  const instances = modules.map((module) => new Instance(module, { ...context, isWarm: true, isFixed: true }));
  const comparison: Comparison = { inputs: {}, disagreements: [] };
  try {
    for (const op of Object.keys(first.interface.operations)) {
      const known = suites.flatMap(({ cases }) => cases.flatMap((one) => (one.op === op ? [one.in] : [])));
      const ask = async (input: unknown) => {
        const asking = instances.map((instance) => instance.ask(op, input, { timeoutMs }));
        await allEnded(asking);
        return { op, input, answers: await Promise.all(asking) };
      };
      const isValid = (input: unknown) => !schemas.complaint(op, 'in', input);
      const { sent, found } = await probe(probesFor(schemas, op, terms.inputs, sources, known), ask, isValid, terms);
      comparison.inputs[op] = sent;
      comparison.disagreements.push(...found);
    }
    return comparison;
  } finally {
    await allEnded(instances.map((instance) => instance.close()));
  }
}

async function probe(
  inputs: unknown[],
  ask: (input: unknown) => Promise<Disagreement>,
  isValid: (input: unknown) => boolean,
  { agrees = isSameAnswer }: CompareOptions,
): Promise<{ sent: number; found: Disagreement[] }> {
  const [asked, found] = [new Map<string, Promise<Disagreement>>(), new Map<string, Set<Disagreement>>()];
  const askOnce = (input: unknown) => remembered(asked, canonicalJson(input), () => ask(input));
  const isSilent = ({ answers }: Disagreement) => answers.some(({ kind }) => kind === 'silence');
  let [sent, silences] = [0, 0];
  for (const input of inputs) {
    if (silences === MOST_SILENCES || found.size === MOST_KINDS) break;
    const first = await askOnce(input);
    sent++;
    if (isSilent(first)) silences++;
    const kind = kindOf(first, agrees);
    if (kind === undefined) continue;
    // Two holes may show in the same way, and then they shrink to two inputs.
    const ofKind = remembered(found, kind, () => new Set());
    if (ofKind.size === MOST_OF_A_KIND || (ofKind.size > 0 && asked.size > sent + MOST_SHRINKING)) continue;
    const stillParts = async (less: unknown) => isValid(less) && kindOf(await askOnce(less), agrees) === kind;
    ofKind.add(isSilent(first) ? first : await askOnce(await shrink(input, stillParts)));
  }
  return { sent, found: [...found.values()].flatMap((ofKind) => [...ofKind]) };
}

/** Who parts from the first, and where. Undefined where all agree. */
function kindOf(
  { answers: [first, ...others] }: Disagreement,
  agrees: NonNullable<CompareOptions['agrees']>,
): string | undefined {
  if (!first || others.every((other) => agrees(first, other))) return undefined;
  const placeOf = (other: Answer) => {
    if (first.kind !== 'out' || other.kind !== 'out')
      return [first, other].map((one) => ('code' in one ? one.code : 'out'));
    const found = difference(first.out, other.out, 'out') ?? difference(other.out, first.out, 'out');
    return found?.split(' ')[0]?.replace(/\d+/g, '');
  };
  return JSON.stringify(others.map((other) => agrees(first, other) || placeOf(other)));
}

/** With the code of all that it calls. */
function sourceOf({ artifact, calls }: Module, { store }: RunContext): string {
  const callees = Object.entries(calls?.callees ?? {}).flatMap(([name, callee]) =>
    closureOf(store, { name, ...callee }),
  );
  const files = [artifact, ...callees.map((callee) => store.getJson(callee.artifact))].flatMap((one) =>
    Object.entries(one.files),
  );
  return files.flatMap(([path, { digest }]) => (isLock(path) ? [] : store.get(digest).toString())).join('\n');
}
