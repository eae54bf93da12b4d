// Runs code for a node, and holds its result to the node's contract.

import { REDACTED } from '../../util/redact.ts';
import type { ValidationResult } from '../document.ts';
import { usesNetwork } from '../effects/effects.ts';
import type { GuestFailure, GuestOutcome } from '../guests/guest.ts';
import { excessOf } from '../plan/gate.ts';
import { actionOf, namesIn } from '../syntax/ast.ts';
import { mismatch } from '../types.ts';
import type { RunValue } from '../value.ts';
import { test } from './evaluate.ts';
import { lookupIn, taintByFile } from './inputs.ts';
import { type Body, invoke } from './invoke.ts';
import type { CodeOutcome, NodeError, ReadyNode, RunState } from './state.ts';

export const WITHHELD = 'The rest is withheld, since it may hold a secret.';
const UNREACHABLE = /refused|forbidden|not reach|unreachable|resolve|resolution|getaddrinfo|fetch failed|connect/i;

export async function execute(run: RunState, ready: ReadyNode, body: Body): Promise<CodeOutcome> {
  const { step, taint } = ready;
  const writes = step.access.files === 'write' && !run.folder.refusal;
  const start = () => invoke(run, ready, body);
  const suffix = `refused-${run.id.slice(-8)}`;
  let made: string | undefined;
  let outcome: GuestOutcome;
  try {
    outcome = await (writes && taint ? run.secretFiles.watch(step.id.name, start) : start());
  } finally {
    if (!taint) reviewClearance(run, ready, writes);
    // At threshold L4 it may have been made on the host, with the user's leave.
    made = writes && run.plan.threshold < 4 ? run.folder.disarm(suffix) : undefined;
  }
  if (!made) return assess(run, ready, body, outcome);
  const message = `It made ${made}, which no node may.`;
  return { status: 'EXEC_ERROR', error: { message, hint: `What it made is now ${made}.${suffix}.` } };
}

/** Another run may have written a secret to the folder while this node was reading it. */
function reviewClearance(run: RunState, ready: ReadyNode, writes: boolean): void {
  const { clearance, step } = ready;
  const writer = clearance && run.secretFiles.writerSince(clearance);
  if (!writer) return;
  taintByFile(run, ready, writer);
  if (writes) run.secretFiles.markSince({ execution_id: run.id, node: step.id.name }, clearance.time);
}

export function assess(run: RunState, ready: ReadyNode, body: Body, outcome: GuestOutcome): CodeOutcome {
  const { step, taint, given, list } = ready;
  const printed = outcome.printed && (taint ? REDACTED : run.secrets.redact(outcome.printed));
  if ('failure' in outcome)
    return { status: 'EXEC_ERROR', printed, error: nodeErrorOf(run, ready, body, outcome.failure) };

  const inputs = [...given.values(), ...(list ? [list] : [])];
  const isReleased = Boolean(taint) && run.secrets.releases(step.intent, outcome.json, inputs, step.variables);
  const value = run.secrets.hold(outcome.json, Boolean(taint) && !isReleased);
  const returned = { value, printed, released: isReleased ? step.intent : undefined };
  for (const { address, type } of step.outputs) {
    const actual = mismatch(type, value.json);
    if (!actual) continue;
    const hint = actual === 'null' ? 'A node gives its result with return.' : undefined;
    const error = { message: `${address.name} must be ${type}, but the result is ${actual}.`, at: address.at, hint };
    return { status: 'TYPE_ERROR', ...returned, error };
  }
  const validations = validate(ready, value);
  const index = validations.findIndex(({ passed, action }) => !passed && action !== 'WARN');
  const broken = validations[index];
  if (!broken) return { status: 'COMPLETED', ...returned, validations };
  const error = { message: `ASSERT ${broken.assertion} failed. ${broken.reason}`, at: step.assertions[index]?.at };
  return { status: 'VALIDATION_FAILED', ...returned, validations, error };
}

function validate({ step, read }: ReadyNode, result: RunValue): ValidationResult[] {
  const lookup = lookupIn(read, result);
  return step.assertions.map((assertion) => {
    const truth = test(assertion.expression, lookup);
    const entry = { assertion: assertion.text, passed: truth.holds, action: actionOf(assertion) };
    if (truth.holds) return entry;
    const readsSecret = namesIn(assertion.expression).some(({ name }) => (read.get(name) ?? result).secret);
    const gist = truth.evaluated ? 'It is false.' : 'It cannot be evaluated.';
    return { ...entry, reason: readsSecret ? `${gist} ${WITHHELD}` : truth.why };
  });
}

function nodeErrorOf(run: RunState, ready: ReadyNode, body: Body, { message, gist, frames }: GuestFailure): NodeError {
  const hint = hintFor(run, ready, body, message);
  if (!ready.taint) return { message: run.secrets.redact(message), hint, frames };
  const innermost = frames.slice(-1).map(({ row }) => ({ row }));
  return { message: gist === message ? gist : `${gist} ${WITHHELD}`, hint, frames: innermost };
}

function hintFor({ options }: RunState, { step }: ReadyNode, { analysis }: Body, message: string): string | undefined {
  if (/It ran out of time/.test(message)) return 'Give it longer with --timeout.';
  if (/It ran out of memory/.test(message)) return 'Give it more with --memory.';
  if (/It wrote more to disk/.test(message)) return 'Give it more with --disk.';
  const excess = excessOf('It', step.level, analysis);
  if (excess) return `${excess.message} ${excess.hint}`;
  if (!analysis.effects.some(({ kind }) => usesNetwork(kind)) || !UNREACHABLE.test(message)) return undefined;
  const allowed = options.allowHosts?.length ? `, and ${options.allowHosts.join(', ')}` : '';
  const reach = step.level >= 3 ? 'public hosts' : 'the public hosts that its code or ::CTX names';
  return step.level < 4 ? `It may reach ${reach}${allowed}. Add another with --allow-host.` : undefined;
}
