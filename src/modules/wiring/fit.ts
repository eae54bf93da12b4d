import { ignoring } from '../../util/errors.ts';
import type { Schema } from '../formats/schema.ts';
import { generate } from '../run/generate.ts';
import { shrink } from '../run/shrink.ts';
import { stepsOf } from '../values.ts';
import { gapsBetween } from './gaps.ts';
import { type Part, partAt, validatorOf } from './parts.ts';

const TRIES = 30;
const MOST_GAPS = 50;

/** `fits` is proved, and `broken` is shown by a value that both validators have seen. */
export type Fit =
  | { verdict: 'fits' }
  | { verdict: 'broken'; why: string; example?: unknown }
  | { verdict: 'unchecked'; keyword: string };

export interface Flow {
  out: Schema;
  in: Schema;
  take?: string;
  into?: string;
}

/** Whether the consumer accepts everything that the producer may give. */
export async function fitOf(flow: Flow): Promise<Fit> {
  // The module's own build says what is wrong with a schema that does not compile.
  return (await decide(flow).catch(ignoring('bad-schema'))) ?? { verdict: 'unchecked', keyword: '$schema' };
}

async function decide({ out, in: input, take = '', into = '' }: Flow): Promise<Fit> {
  const steps = stepsOf(take);
  const [taken, target] = [partAt(out, steps), partAt(input, stepsOf(into))];
  if (typeof target === 'string') return { verdict: 'unchecked', keyword: target };
  const whole = { schema: out, root: out };
  const missing = (why: string): Fit => {
    const [example] = generate(out, 1, why, (value) => !validatorOf(whole)(value));
    return { verdict: 'broken', why, ...(example !== undefined && { example }) };
  };
  if (take && typeof taken !== 'string' && taken.schema === false)
    return missing(`the output has no "${take}" to take`);
  if (into && target.schema === false) return missing(`the input has no "${into}" to put it into`);
  if (steps.at(-1) === 'length' && typeof taken !== 'string' && taken.isRequired) {
    return compare({ schema: taken.schema, root: out }, { schema: target.schema, root: input });
  }
  const wanted = steps.reduceRight((inner, step) => holding(step, inner, target.isRequired), target.schema);
  return compare(whole, { schema: wanted, root: input });
}

/** The schema of a value that has `inner` at this step. */
function holding(step: string, inner: Schema, isRequired: boolean): Schema {
  if (!/^\d{1,3}$/.test(step))
    return { properties: { [step]: inner }, ...(isRequired && { type: 'object', required: [step] }) };
  const prefixItems = [...Array<Schema>(Number(step)).fill(true), inner];
  return { prefixItems, ...(isRequired && { type: 'array', minItems: prefixItems.length }) };
}

async function compare(from: Part, to: Part): Promise<Fit> {
  const gaps = gapsBetween(from, to);
  if (!gaps[0]) return { verdict: 'fits' };
  const [unlike, complaint] = [validatorOf(from), validatorOf(to)];
  const breaks = (value: unknown) => !unlike(value) && complaint(value) !== undefined;
  for (const { keyword, aim } of gaps.slice(0, MOST_GAPS)) {
    const [found] = generate(aim, TRIES, keyword, breaks, from.root);
    if (found === undefined) continue;
    // It stays an example of the same fault, wherever in a list that is.
    const faultOf = (value: unknown) => complaint(value)?.replace(/\d+/g, '');
    const example = await shrink(found, (less) => !unlike(less) && faultOf(less) === faultOf(found));
    return { verdict: 'broken', why: complaint(example) ?? '', example };
  }
  return { verdict: 'unchecked', keyword: gaps[0].keyword };
}
