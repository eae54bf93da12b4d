// A run's inputs take the place of ::CTX constants before anything is planned, so they count as the file's own would.
import { AssayError } from '../../util/errors.ts';
import { parseJson } from '../../util/json.ts';
import { didYouMean } from '../../util/suggest.ts';
import type { KeyValue, Root } from '../syntax/ast.ts';
import { KIND_WORDS } from '../types.ts';
import { compact, faultInJson, type JsonText, kindOfJson, membersOf, plainText, preview, toJson } from '../value.ts';
import type { PlanOptions } from './plan.ts';

/** `isTyped`: it was typed on a command line, where nothing tells a string from JSON. */
type Input = { key: string; json: JsonText; isTyped?: boolean };

const NUMBER = /^([+-]?)0*(\d+)(\.\d+)?([eE][+-]?\d+)?$/;

export function withInputs(roots: Root[], { inputs = {}, set = {} }: PlanOptions): Root[] {
  const names = new Set(roots.flatMap(({ context }) => context.map(({ key }) => key.name)));
  const typed = Object.entries(set).map(([key, text]): Input => ({ key, json: toJson(text), isTyped: true }));
  const byName = new Map([...byConstant(inputsIn(inputs), names), ...byConstant(typed, names)]);
  const replaced = (pair: KeyValue): KeyValue => {
    const input = byName.get(pair.key.name);
    return input
      ? { ...pair, value: { kind: 'literal', json: valueFor(pair, input), at: pair.value.at, isInput: true } }
      : pair;
  };
  return roots.map((root) => ({ ...root, context: root.context.map(replaced) }));
}

function inputsIn(inputs: NonNullable<PlanOptions['inputs']>): Input[] {
  if (typeof inputs !== 'string') JSON.stringify(inputs, unlessInexact);
  const text = (typeof inputs === 'string' ? inputs : toJson(inputs)).trim();
  const fault = faultInJson(text);
  if (fault) refuse(fault.replace('The result', 'The input'));
  const json = compact(text as JsonText);
  if (kindOfJson(json) !== 'object') {
    refuse(`The input is ${KIND_WORDS[kindOfJson(json)]}, not an object.`, 'Put it under a key, as in {"ROWS": […]}.');
  }
  return membersOf(json).map(([key, json]) => ({ key, json }));
}

/** A replacer, which is the way to visit all that JSON.stringify would. */
function unlessInexact(key: string, value: unknown): unknown {
  const isRounded = Number.isInteger(value) && !Number.isSafeInteger(value) && !`${value}`.includes('e');
  if (isRounded)
    refuse(`The input ${key} is too large to be exact.`, 'Pass it as a BigInt, or all inputs as JSON text.');
  if (typeof value === 'number' && !Number.isFinite(value))
    refuse(`The input ${key} is ${value}, which JSON cannot hold.`);
  if (value instanceof Map || value instanceof Set)
    refuse(`The input ${key} is a Map or a Set, which JSON cannot hold.`);
  return typeof value === 'bigint' ? null : value;
}

function byConstant(inputs: Input[], names: Set<string>): Map<string, Input> {
  const found = new Map<string, Input>();
  for (const input of inputs) {
    const name = nameMeantBy(input.key, names, '::CTX constant');
    if (found.has(name)) refuse(`The input gives ${name} twice.`, 'Remove one of the two.');
    found.set(name, input);
  }
  return found;
}

/** A shell would expand `$0xLIMIT`, so `0xLIMIT` and `LIMIT` mean it too. */
export function nameMeantBy(key: string, names: Set<string>, what: string): string {
  const name = [key, `$${key}`, `$0x${key}`].find((spelling) => names.has(spelling));
  if (name) return name;
  const short = [...names].map((known) => known.replace(/^\$(0x)?/, ''));
  const bare = preview(key, 100).replace(/^\$?(0x)?/, '');
  const all = short.length > 0 ? `It has ${preview(short.join(', '), 300)}.` : undefined;
  return refuse(`The pipeline has no ${what} "${preview(key, 100)}".`, didYouMean(bare, short) ?? all);
}

function valueFor({ key: { name }, value }: KeyValue, { json, isTyped }: Input): JsonText {
  if (value.kind === 'name') refuse(`${name} takes its value from ${value.name}.`, `Set ${value.name} instead.`);
  if (value.json.startsWith('"ENV:')) refuse(`${name} is a secret.`, 'Give its variable with --env.');
  const kind = kindOfJson(value.json);
  const text = plainText(json);
  if (kind === 'null') return isTyped ? guessed(name, text) : json;
  const isWhole = kind === 'number' && !/[.eE]/.test(value.json);
  const isPlain = !['null', 'array', 'object'].includes(kindOfJson(json));
  const converted = kind === 'string' ? toJson(text) : kind === 'bool' ? booleanIn(text) : numberIn(text, isWhole);
  if (isPlain && converted) return converted as JsonText;
  const hints = {
    string: undefined,
    bool: 'Write true or false.',
    number: 'Write it as 1234 or 1234.5, with no comma or unit.',
  };
  const hint = isPlain ? hints[kind as keyof typeof hints] : `For any value, make ${name} null in ::CTX.`;
  return refuse(`${name} takes ${isWhole ? 'a whole number' : KIND_WORDS[kind]}, not ${preview(json, 60)}.`, hint);
}

/** A null constant has no type to take. */
function guessed(name: string, text: string): JsonText {
  if (parseJson(text) !== undefined && !faultInJson(text)) return compact(text as JsonText);
  return /^\s*[[{]/.test(text) ? refuse(`The value for ${name} starts as JSON, but is not valid.`) : toJson(text);
}

function booleanIn(text: string): string | undefined {
  return /^(true|false)$/.exec(text.trim().toLowerCase())?.[0];
}

function numberIn(text: string, isWhole: boolean): string | undefined {
  const [number, sign, digits, fraction = '', exponent = ''] = NUMBER.exec(text.trim()) ?? [];
  if (!number) return undefined;
  const whole = `${sign === '-' ? sign : ''}${digits}`;
  if (isWhole) return /^(\.0+)?$/.test(fraction + exponent) ? whole : undefined;
  return Number.isFinite(Number(number)) ? whole + (fraction + exponent || '.0') : undefined;
}

function refuse(message: string, hint?: string): never {
  throw new AssayError('bad-input', message, { hint });
}
