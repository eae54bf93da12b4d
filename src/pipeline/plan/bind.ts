import type { SourceLocation } from '../../util/errors.ts';
import {
  addressesWrittenBy,
  type Code,
  type Formula,
  type KeyValue,
  type Name,
  type Node,
  namesIn,
  type Root,
} from '../syntax/ast.ts';
import { mentionsIn } from '../syntax/guest/code.ts';
import type { Source } from '../syntax/source.ts';
import { plainText } from '../value.ts';
import type { Variable } from '../variables.ts';
import type { Faults } from './faults.ts';
import type { Bindings, Origin, Plan, Step } from './plan.ts';

const FAILURES = '$0xFAILURES';

/** Resolves a node's names: to a local, the map's item, $0xFAILURES, its own result (in assertions), then the ledger. */
export function bind(node: Node, ledger: ReadonlyMap<string, Origin>, faults: Faults): Bindings {
  const given = new Map<string, Origin>();
  if (node.handler) given.set(FAILURES, { kind: 'failures' });
  if (node.map) given.set(node.map.item.name, { kind: 'item' });
  const implied = new Map(given);
  const outputs = new Set(addressesWrittenBy(node).map(({ name }) => name));
  const unresolved = new Set<string>();

  const resolve = (name: string, place: () => number | SourceLocation, scope = given): Origin | undefined => {
    const origin = scope.get(name) ?? ledger.get(name);
    if (origin || unresolved.has(name)) return origin;
    unresolved.add(name);
    const hint = faults.suggest(name, () => [...scope.keys(), ...ledger.keys()]) ?? adviceFor(name);
    faults.error('unresolved', place(), `Nothing writes ${name}, which ${node.id.name} reads.`, hint);
    return undefined;
  };

  const locals = new Set<string>();
  for (const { key, value } of node.inputs) {
    if (locals.has(key.name)) faults.error('repeated-name', key.at, `${key.name} is bound twice.`, 'Rename one.');
    locals.add(key.name);
    const origin: Origin | undefined =
      value.kind === 'name' ? resolve(value.name, () => value.at, implied) : { kind: 'constant', json: value.json };
    if (origin) given.set(key.name, origin);
    else unresolved.add(key.name);
  }

  const names = new Map<string, Origin>();
  const read = ({ name, at }: Name, seesResult = false): Origin | undefined => {
    const isResult = seesResult && outputs.has(name) && (given.get(name)?.kind ?? 'item') === 'item';
    const origin: Origin | undefined = isResult ? { kind: 'result' } : resolve(name, () => at);
    if (origin?.kind === 'item') {
      const hint = 'OVER, ::CONDITION and ::VALIDATE concern the whole list.';
      faults.error('unresolved', at, `${name} has a value only in the map's code and ::EACH.`, hint);
    }
    if (origin) names.set(name, origin);
    return origin;
  };
  const over = node.map && read(node.map.over);
  for (const name of [...namesInAll([node.condition]), ...namesReadByEach(node, given)]) read(name);
  const early = [...names.values()];
  for (const name of namesInAll(node.assertions)) read(name, true);

  const isKnown = (name: string) => given.has(name) || (ledger.has(name) && !outputs.has(name));
  for (const { name, offset } of addressesIn(node.code, isKnown)) {
    const origin = resolve(name, () => placeInCode(faults.source, node.code, offset));
    if (origin) given.set(name, origin);
  }
  const origins = [...given.values(), ...early, ...names.values(), ...(over ? [over] : [])];
  const needs = [...new Set(origins.flatMap((origin) => (origin.kind === 'node' ? [origin.id] : [])))];
  return { given, names, over, needs };
}

function namesInAll(formulas: (Formula | undefined)[] = []): Name[] {
  return formulas.flatMap((formula) => (formula ? namesIn(formula.expression) : []));
}

/** All but the element and its result. */
function namesReadByEach({ each }: Node, given: Bindings['given']): Name[] {
  const isOwn = (name: string) => name === each?.outputs[0]?.address.name || given.get(name)?.kind === 'item';
  return namesInAll(each?.assertions).filter(({ name }) => !isOwn(name));
}

/** What decides a node's result beside its inputs: its condition, ::EACH, and the assertions that a model hears of. */
export function decidingNames(step: Step): string[] {
  const formulas = [step.condition, ...(step.code.language === 'MODEL' ? step.assertions : [])];
  return [...namesInAll(formulas), ...namesReadByEach(step, step.given)].map(({ name }) => name);
}

/**
 * In JavaScript, a shell and a prompt, `$name` may be a variable of the language's own, or a price.
 * So there it is an address only if it starts with `$0x`, or something by that name is known.
 */
export function addressesIn(code: Code, isKnown: (name: string) => boolean): { name: string; offset: number }[] {
  return mentionsIn(code)
    .filter(({ name }) => code.language === 'PYTHON' || name.startsWith('$0x') || isKnown(name))
    .map(({ name, range }) => ({ name, offset: range[0] }));
}

function placeInCode(source: Source, code: Code, offset: number): SourceLocation {
  const before = code.text.slice(0, offset).split('\n');
  return source.locateInCode(code, before.length - 1, before.at(-1)?.length);
}

function adviceFor(name: string): string {
  if (name === FAILURES) return 'Only a §FAIL node has it.';
  if (/^(True|False|None)$/.test(name)) return 'Outside the code, write true, false or null.';
  return name.startsWith('$')
    ? "Set it in ::CTX, or in a node's ::OUT."
    : 'Set it in ::CTX, or quote it if it is text.';
}

/** What holds each address and key, as of the root that was added last. */
export class Addresses {
  readonly origins = new Map<string, Origin>();
  readonly secrets: Plan['secrets'] = [];
  readonly #writtenAt = new Map<string, number>();

  constructor(
    private readonly faults: Faults,
    readonly variables: Variable[],
  ) {}

  add(root: Root): void {
    for (const pair of root.context) {
      // Roots run in order, so a later one may set a constant again.
      const earlier = this.#writtenAt.get(pair.key.name) ?? Infinity;
      const resets = earlier < root.id.at && this.origins.get(pair.key.name)?.kind !== 'node';
      this.#write(pair.key, this.#originOf(pair), resets);
    }
    for (const { id, outputs, failedTo } of root.nodes) {
      for (const { address } of outputs) this.#write(address, { kind: 'node', id: id.name });
      if (failedTo) this.#write(failedTo, { kind: 'node', id: id.name, part: 'failed' });
    }
  }

  #originOf({ value }: KeyValue): Origin {
    if (value.kind === 'name') {
      const origin = this.origins.get(value.name);
      const hint = '::CTX is loaded first, so it can name only what an earlier entry or root has set.';
      if (!origin) this.faults.error('unresolved', value.at, `${value.name} is not set yet.`, hint);
      return origin ?? { kind: 'result' };
    }
    if (value.isInput || !value.json.startsWith('"ENV:')) return { kind: 'constant', json: value.json };
    const variable = plainText(value.json).slice('ENV:'.length);
    if (this.variables.some(({ name, hosts }) => name === variable && hosts.length > 0))
      return { kind: 'placeholder', variable };
    const secret = { kind: 'secret', variable, at: value.at } as const;
    this.secrets.push(secret);
    return secret;
  }

  #write({ name, at }: Name, origin: Origin, resets = false): void {
    const earlier = this.#writtenAt.get(name);
    if (earlier === undefined || resets) {
      this.origins.set(name, origin);
      this.#writtenAt.set(name, at);
      return;
    }
    const message = `${name} has two writers: here, and on line ${this.faults.source.lineAt(earlier)}.`;
    this.faults.error('two-writers', at, message, 'Give one of them another address.');
  }
}
