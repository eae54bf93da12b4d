import { escapeRegExp } from '../../util/redact.ts';
import { analyse } from '../effects/analyse.ts';
import { excessOver, hostsIn } from '../effects/effects.ts';
import { InvalidPipeline, isError } from '../fault.ts';
import { DEFAULT_THRESHOLD } from '../levels.ts';
import { isGuest, type KeyValue, type Node, type Root } from '../syntax/ast.ts';
import { parseProgram } from '../syntax/parse.ts';
import { Source } from '../syntax/source.ts';
import { plainText } from '../value.ts';
import { type Variable, variablesIn } from '../variables.ts';
import { Addresses, bind } from './bind.ts';
import { Faults } from './faults.ts';
import { accessOf, excessOf, gate } from './gate.ts';
import { checkIds, checkOrder } from './graph.ts';
import { withInputs } from './inputs.ts';
import { checkModuleCall } from './module-call.ts';
import type { Plan, PlanOptions, Stage, Step } from './plan.ts';
import { tagsOf } from './tags.ts';

/** Checks a pipeline, and says what each node reads and is granted. Throws InvalidPipeline if it cannot start. */
export async function makePlan(text: string, options: PlanOptions = {}): Promise<Plan> {
  const source = new Source(text, options.file ?? 'pipeline');
  const program = parseProgram(source);
  const threshold = options.threshold ?? DEFAULT_THRESHOLD;
  const faults = new Faults(source);
  const ledger = new Addresses(faults, variablesIn(options.env));
  const stages = await stagesOf(withInputs(program.roots, options), ledger, { ...options, threshold }, faults);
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
      if (node.code.language === 'MODULE') await checkModuleCall(node, options, faults);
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
