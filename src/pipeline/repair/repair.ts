import { structuredPatch } from 'diff';
import { attempt, type Judgement } from '../../agents/attempts.ts';
import type { Project } from '../../kernel/project.ts';
import { refusal } from '../../kernel/reason.ts';
import { AssayError, messageOf } from '../../util/errors.ts';
import type { RepairEntry } from '../document.ts';
import { analyse } from '../effects/analyse.ts';
import { addressesIn } from '../plan/bind.ts';
import { excessOf } from '../plan/gate.ts';
import { askingBudget } from '../run/contract.ts';
import { test } from '../run/evaluate.ts';
import { execute } from '../run/execute.ts';
import { lookupIn } from '../run/inputs.ts';
import type { CodeOutcome, ReadyNode, RunState, Settled } from '../run/state.ts';
import { assertionsOf, type Code, type Expression, namesIn } from '../syntax/ast.ts';
import { readBlock } from '../syntax/guest/code.ts';
import { elementsOf, kindOfJson, toJson } from '../value.ts';
import { describeOutcome, type Repairer, repairerFor, requestFor } from './request.ts';

interface RepairResult extends Judgement {
  /** The proposal as it would stand in a file. */
  text: string;
  result?: CodeOutcome;
}

/** Asks for new code until some passes. If none does, the node fails as its own code did. */
export async function repair(project: Project, run: RunState, ready: ReadyNode, first: CodeOutcome): Promise<Settled> {
  const budget = askingBudget(assertionsOf(ready.step), first);
  if (budget === 0) return first;
  const obstacle = whyNot(run, ready);
  const { results, by, stopped } = obstacle
    ? { results: [], by: undefined, stopped: obstacle }
    : await tryProposals(project, run, ready, first, budget);
  const clean = (text: string) => run.secrets.redact(text);
  const repairs = results.map(
    ({ outcome, reasons, text }, index): RepairEntry => ({
      attempt: index + 1,
      outcome: outcome === 'admitted' ? 'accepted' : 'rejected',
      by,
      reason: reasons[0] && clean(reasons[0].message),
      diff: clean(diffOf(ready.step.code.text, text)),
    }),
  );
  const last = results.at(-1);
  if (last?.outcome === 'admitted' && last.result)
    return { ...last.result, code: last.text, repairs, beforeRepair: first };
  if (stopped) repairs.push({ attempt: results.length + 1, outcome: 'unavailable', by, reason: clean(stopped) });
  return { ...first, repairs };
}

function whyNot({ options }: RunState, ready: ReadyNode): string | undefined {
  if (options.repair === false) return 'This run repairs nothing.';
  if (ready.step.level === 4) return 'Code that runs on the host, at L4, is never repaired.';
  if (ready.step.code.language === 'MODULE') return "A module's code is not the pipeline's to repair.";
  return whyHopeless(ready);
}

async function tryProposals(project: Project, run: RunState, ready: ReadyNode, first: CodeOutcome, attempts: number) {
  const { id, intent, code } = ready.step;
  const seen = new Set([code.text]);
  let repairer: Repairer | undefined;
  let stopped: string | undefined;
  const made = await attempt<string, RepairResult>(
    async (refused) => {
      try {
        repairer ??= await repairerFor(project, run);
        run.options.onNode?.({ kind: 'repairing', node: id.name, intent, attempt: refused.length + 1 });
        const proposal = await repairer.propose(requestFor(run, ready, first, refused));
        if (typeof proposal === 'string') return proposal;
        stopped = 'It proposed no code.';
        return undefined;
      } catch (error) {
        stopped = [messageOf(error), error instanceof AssayError && error.hint].filter(Boolean).join(' ');
        return undefined;
      }
    },
    (proposal) => judge(run, ready, proposal, seen),
    { attempts, signal: run.signal },
  );
  run.signal.throwIfAborted();
  return { results: made.map(({ judgement }) => judgement), by: repairer?.name, stopped };
}

async function judge(run: RunState, ready: ReadyNode, proposal: string, seen: Set<string>): Promise<RepairResult> {
  const { step } = ready;
  const code = asBody(step.code, proposal);
  const text = code?.text ?? proposal;
  const refuse = (reason: string, message: string): RepairResult => ({
    outcome: 'refused',
    reasons: [refusal(reason, message)],
    text,
  });
  if (seen.has(text)) return refuse('repeated', 'It is the same as code that already failed.');
  seen.add(text);
  const analysis = code && (await analyse(code));
  if (!code || !analysis || analysis.syntaxError)
    return refuse('guest-syntax', `It is not valid ${step.code.language}.`);
  const excess = excessOf('It', step.level, analysis);
  if (excess) return refuse(excess.code, excess.message);
  const foreign = addressesIn(code, () => false).find(({ name }) => !step.given.has(name));
  if (foreign) return refuse('unresolved', `It reads ${foreign.name}, which is not one of the node's inputs.`);
  const result = await execute(run, ready, { code, analysis });
  if (result.status !== 'COMPLETED')
    return refuse(result.status.toLowerCase().replace('_', '-'), describeOutcome(result, code));
  return { outcome: 'admitted', reasons: [], text, result };
}

/** Undefined for code that could not stand between braces. */
function asBody({ language, at }: Code, proposal: string): Code | undefined {
  const text = `\n${proposal.replace(/\r\n?/g, '\n')}\n}`;
  const block = readBlock(language, text, 0);
  return 'end' in block && block.end === text.length - 1 ? { ...block.code, at } : undefined;
}

function diffOf(before: string, after: string): string {
  const { hunks } = structuredPatch('', '', `${before}\n`, `${after}\n`);
  const headOf = (hunk: (typeof hunks)[0]) =>
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`;
  return hunks.flatMap((hunk) => [headOf(hunk), ...hunk.lines]).join('\n');
}

/** Why no rewrite of the node could pass, where that is certain. */
function whyHopeless(ready: ReadyNode): string | undefined {
  const { step, list } = ready;
  if (list && kindOfJson(list.json) !== 'array') return 'No code can map over what is not a list.';
  const length = list && elementsOf(list.json).length;
  const settled = step.assertions.find(
    ({ action, expression }) => action !== 'WARN' && truthOf(withLength(expression, length, ready), ready) === false,
  );
  return settled && `No code could satisfy ASSERT ${settled.text}: it is false whatever this node returns.`;
}

/** Undefined where it depends on the node's result. */
function truthOf(expression: Expression, ready: ReadyNode): boolean | undefined {
  if (namesIn(expression).every(({ name }) => ready.read.has(name)))
    return test(expression, lookupIn(ready.read)).holds;
  if (expression.kind !== 'apply') return undefined;
  const { operator, operands } = expression;
  if (operator === '&&' || operator === '||') {
    const truths = operands.map((operand) => truthOf(operand, ready));
    if (truths.includes(operator === '||')) return operator === '||';
    return truths.includes(undefined) ? undefined : operator === '&&';
  }
  return asksForNegativeLength(expression) ? false : undefined;
}

function asksForNegativeLength({ operator, operands: [left, right] }: Extract<Expression, { kind: 'apply' }>): boolean {
  if (left?.kind !== 'apply' || left.operator !== 'len' || !right || namesIn(right).length > 0) return false;
  const zero: Expression = { kind: 'literal', json: toJson(0), at: 0 };
  const zeroIs = (comparison: '<' | '<=') =>
    test({ kind: 'apply', operator: comparison, operands: [zero, right] }, () => null).holds;
  return operator === '<' ? !zeroIs('<') : (operator === '<=' || operator === '==') && !zeroIs('<=');
}

/** A map's result is as long as its list, whatever its code. */
function withLength(expression: Expression, length: number | undefined, ready: ReadyNode): Expression {
  if (length === undefined || expression.kind !== 'apply') return expression;
  const [operand] = expression.operands;
  if (
    expression.operator === 'len' &&
    operand?.kind === 'name' &&
    !ready.read.has(operand.name) &&
    operand.name !== ready.step.failedTo?.name
  ) {
    return { kind: 'literal', json: toJson(length), at: operand.at };
  }
  return { ...expression, operands: expression.operands.map((part) => withLength(part, length, ready)) };
}
