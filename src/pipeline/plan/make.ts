import { closest } from 'fastest-levenshtein';
import { escapeRegExp } from '../../util/redact.ts';
import { analyse } from '../effects/analyse.ts';
import { excessOver, hostsIn } from '../effects/effects.ts';
import { InvalidPipeline, isError } from '../fault.ts';
import { findIntent, INTENTS } from '../intents.ts';
import { DEFAULT_THRESHOLD, LEVELS, type Level, labelOf, levelOf, TAGS } from '../levels.ts';
import { isGuest, type KeyValue, type Node, type Root } from '../syntax/ast.ts';
import { parseProgram } from '../syntax/parse.ts';
import { Source } from '../syntax/source.ts';
import { plainText } from '../value.ts';
import { type Variable, variablesIn } from '../variables.ts';
import { Addresses, bind } from './bind.ts';
import { Faults } from './faults.ts';
import { accessOf, excessOf, gate } from './gate.ts';
import { checkIds, checkOrder } from './graph.ts';
import type { Plan, PlanOptions, Stage, Step, Tags } from './plan.ts';

const MODULE_CALL = /^[^\s.]+\.\S+$/;

/** Checks a pipeline, and says what each node reads and is granted. Throws InvalidPipeline if it cannot start. */
export async function makePlan(text: string, options: PlanOptions = {}): Promise<Plan> {
  const source = new Source(text, options.file ?? 'pipeline');
  const program = parseProgram(source);
  const threshold = options.threshold ?? DEFAULT_THRESHOLD;
  const faults = new Faults(source);
  const ledger = new Addresses(faults, variablesIn(options.env));
  const stages = await stagesOf(program.roots, ledger, { ...options, threshold }, faults);
  const canStart = !faults.inSourceOrder().some(isError);
  gate(stages, threshold, options.verifyEffects ?? false);
  for (const { steps } of stages) for (const step of steps) reportConcerns(step, faults);
  if (!canStart) throw new InvalidPipeline(faults.inSourceOrder());
  return { source, stages, ledger: ledger.origins, secrets: ledger.secrets, threshold, faults: faults.inSourceOrder() };
}

type SettledOptions = PlanOptions & Pick<Plan, 'threshold'>;

async function stagesOf(roots: Root[], ledger: Addresses, options: SettledOptions, faults: Faults): Promise<Stage[]> {
  checkIds(roots, faults);
  const stages: Stage[] = [];
  let contextHosts: string[] = [];
  for (const root of roots) {
    ledger.add(root);
    contextHosts = [...new Set([...contextHosts, ...hostsNamedBy(root.context)])];
    for (const { name, at } of root.requests) faults.warn('request-not-sent', at, `§REQ ${name} sends nothing.`);
    const steps: Step[] = [];
    for (const node of root.nodes) {
      const tags = tagsOf(node, options, faults);
      const analysis = await analyse(node.code, { proofread: options.proofread ?? false });
      const access = accessOf({ code: node.code, analysis, ...tags }, options.threshold);
      const named = access.network ? [...analysis.hosts, ...hostsNamedBy(node.inputs), ...contextHosts] : [];
      const hosts = [...new Set(named)];
      const variables = variablesNamedBy(node, ledger.variables);
      steps.push({ analysis, access, hosts, ...variables, ...node, ...tags, ...bind(node, ledger.origins, faults) });
      if (node.code.language === 'MODULE') checkModuleCall(node, faults);
    }
    checkOrder(steps, faults);
    stages.push({ steps });
  }
  return stages;
}

function hostsNamedBy(pairs: KeyValue[]): string[] {
  return pairs.flatMap(({ value }) => (value.kind === 'literal' ? hostsIn(plainText(value.json)) : []));
}

function variablesNamedBy({ code }: Node, handed: Variable[]): Pick<Step, 'variables' | 'placeholders'> {
  const isNamed = ({ name }: Variable) => new RegExp(`(?<!\\w)${escapeRegExp(name)}(?!\\w)`).test(code.text);
  const named = isGuest(code.language) ? handed.filter(isNamed) : [];
  const namesOf = (areSwapped: boolean) =>
    named.flatMap(({ name, hosts }) => (hosts.length > 0 === areSwapped ? name : []));
  return { variables: namesOf(false), placeholders: namesOf(true) };
}

function checkModuleCall({ id, code, inputs, map, handler }: Node, faults: Faults): void {
  if (!MODULE_CALL.test(code.text)) {
    faults.error('bad-module-call', code.at, 'The body of a MODULE node is name.op.', 'As in { pricing.quote }.');
  }
  if (inputs.length > 1 || (inputs.length === 0 && !map && !handler)) {
    const message = `${id.name} calls a module, so it takes exactly one input.`;
    faults.error('bad-module-call', id.at, message, "Build the call's input in one node, and name it in ::IN.");
  }
}

/** These leave the other nodes free to run. */
function reportConcerns({ id, level, code, analysis, blocker }: Step, faults: Faults): void {
  const effect = excessOver(level, analysis);
  const excess = excessOf(id.name, level, analysis);
  if (effect && excess) {
    const at = faults.source.locateInCode(code, effect.row, effect.column);
    faults[blocker?.code === excess.code ? 'error' : 'warn'](excess.code, at, excess.message, excess.hint);
  }
  if (blocker && blocker.code !== excess?.code) {
    faults[blocker.code === 'above-threshold' ? 'warn' : 'error'](blocker.code, id.at, blocker.message, blocker.hint);
  }
  if (analysis.syntaxError) {
    const at = faults.source.locateInCode(code, analysis.syntaxError.row, analysis.syntaxError.column);
    faults.warn('guest-syntax', at, `The code of ${id.name} does not seem to be valid ${code.language}.`);
  }
}

const KEYS = ['_intent', '_safety'];
const INTENT_NAMES = INTENTS.map(({ name }) => name);

interface Setting {
  text: string;
  at: number;
}

/** Reads a node's ::META. */
function tagsOf(node: Node, { registry }: PlanOptions, faults: Faults): Tags {
  const settings = settingsOf(node, faults);
  const intent = settings.get('_intent') ?? { text: '', at: node.id.at };
  const known = registry === 'off' ? undefined : findIntent(intent.text);
  if (!known && registry !== 'off') checkUnregistered(intent, node, registry === 'strict', faults);
  const level = taggedLevel(settings.get('_safety'), faults) ?? known?.level ?? 0;
  const intentWarnings =
    known && level < known.level ? [`${known.name} is ${labelOf(known.level)}, but the tag is ${labelOf(level)}.`] : [];
  for (const warning of intentWarnings) faults.warn('tag-below-intent', intent.at, warning);
  return { intent: intent.text, level, registered: Boolean(known), intentWarnings };
}

function settingsOf({ meta }: Node, faults: Faults): Map<string, Setting> {
  const settings = new Map<string, Setting>();
  for (const { key, value } of meta) {
    if (!KEYS.includes(key.name)) {
      const hint = faults.suggest(key.name, () => KEYS);
      if (hint) faults.warn('unknown-key', key.at, `${key.name} means nothing to Assay.`, hint);
    } else if (settings.has(key.name)) {
      faults.error('repeated-name', key.at, `${key.name} is set twice.`, 'Remove one of the two.');
    } else {
      settings.set(key.name, { text: value.kind === 'name' ? value.name : plainText(value.json), at: value.at });
    }
  }
  return settings;
}

function checkUnregistered({ text, at }: Setting, node: Node, strict: boolean, faults: Faults): void {
  if (text.startsWith('std.')) {
    const hint = `Did you mean "${closest(text.slice(0, 100), INTENT_NAMES)}"? \`assay pipeline intents\` lists them all.`;
    faults.error('unknown-intent', at, `There is no intent ${text}.`, hint);
  } else if (strict) {
    const message = text ? `"${text}" is not in the intent registry.` : `${node.id.name} has no intent.`;
    faults.error('unknown-intent', at, message, '--strict-registry takes only those in `assay pipeline intents`.');
  }
}

function taggedLevel(tag: Setting | undefined, faults: Faults): Level | undefined {
  const level = tag && levelOf(tag.text);
  if (tag && level === undefined) {
    const all = `Write one of ${LEVELS.map(({ tags }) => tags[0]).join(', ')}.`;
    const hint = faults.suggest(tag.text.toLowerCase(), () => TAGS.filter((known) => known.length > 2)) ?? all;
    faults.error('unknown-tag', tag.at, `There is no safety tag "${tag.text}".`, hint);
  }
  return level;
}
