// Runs code for a node, and holds its result to the node's contract.

import { REDACTED } from '../../util/redact.ts';
import { usesNetwork } from '../effects/effects.ts';
import type { GuestFailure } from '../guests/guest.ts';
import { excessOf } from '../plan/gate.ts';
import { holdTo, WITHHELD } from './contract.ts';
import { PACKAGE_FOLDERS } from './folder.ts';
import { taintByFile } from './inputs.ts';
import { type Body, invoke } from './invoke.ts';
import { mayInstall } from './placement.ts';
import { type NodeTry, untilPassed } from './retry.ts';
import type { CodeOutcome, NodeError, Produced, ReadyNode, RefusedAnswer, RunState } from './state.ts';

const UNREACHABLE = /refused|forbidden|not reach|unreachable|resolve|resolution|getaddrinfo|fetch failed|connect/i;
const NEEDS_LEAVE = 'needs --safety l3 and a node that holds no secret';

/** A map's _retries are for each element, and not for the whole. */
export function execute(run: RunState, ready: ReadyNode, body: Body): Promise<CodeOutcome> {
  const { assertions, retries, map } = ready.step;
  const rules = { assertions, retries: map ? 0 : retries };
  return untilPassed(run, ready, rules, (refused) => executeOnce(run, ready, body, refused));
}

async function executeOnce(
  run: RunState,
  ready: ReadyNode,
  body: Body,
  refused: RefusedAnswer[],
): Promise<CodeOutcome & NodeTry> {
  const { step, taint } = ready;
  const writes = step.access.files === 'write' && !run.folder.refusal;
  const start = () => invoke(run, ready, body, refused);
  const suffix = `refused-${run.id.slice(-8)}`;
  let made: string | undefined;
  let outcome: Produced;
  try {
    outcome = await (writes && taint ? run.secretFiles.watch(step.id.name, start) : start());
  } finally {
    if (!taint) reviewClearance(run, ready, writes);
    // At threshold L4 it may have been made on the host, with the user's leave.
    made = writes && run.plan.threshold < 4 ? run.folder.disarm(suffix, mayInstall(run, ready)) : undefined;
  }
  if (!made) return { ...assess(run, ready, body, outcome), answer: outcome.answer, isFinal: outcome.isFinal };
  const message = `It made ${made}, which ${PACKAGE_FOLDERS.includes(made) ? NEEDS_LEAVE : 'no node may'}.`;
  return { status: 'EXEC_ERROR', isFinal: true, error: { message, hint: `What it made is now ${made}.${suffix}.` } };
}

/** Another run may have written a secret to the folder while this node was reading it. */
function reviewClearance(run: RunState, ready: ReadyNode, writes: boolean): void {
  const { clearance, step } = ready;
  const writer = clearance && run.secretFiles.writerSince(clearance);
  if (!writer) return;
  taintByFile(run, ready, writer);
  if (writes) run.secretFiles.markSince({ execution_id: run.id, node: step.id.name }, clearance.time);
}

export function assess(run: RunState, ready: ReadyNode, body: Body, outcome: Produced): CodeOutcome {
  const { step, taint, given, read, list } = ready;
  const printed = outcome.printed && (taint ? REDACTED : run.secrets.redact(outcome.printed));
  const each = outcome.each?.map((entry) => (taint && entry.reason ? { ...entry, reason: WITHHELD } : entry));
  if ('failure' in outcome) {
    const error = { ...nodeErrorOf(run, ready, body, outcome.failure), at: outcome.at };
    return { status: outcome.status ?? 'EXEC_ERROR', printed, error, validations: each };
  }
  const inputs = [...given.values(), ...(list ? [list] : [])];
  const isReleased = Boolean(taint) && run.secrets.releases(step.intent, outcome.json, inputs, step.variables);
  const value = run.secrets.hold(outcome.json, Boolean(taint) && !isReleased);
  const failed = outcome.failed && run.secrets.hold(outcome.failed, Boolean(taint));
  const judged = holdTo(step, value, step.failedTo && failed ? new Map(read).set(step.failedTo.name, failed) : read);
  // Those of ::EACH come last, and only once the whole has passed: they would else count toward its RETRY.
  if (each && judged.status === 'COMPLETED') judged.validations?.push(...each);
  return { ...judged, value, failed, printed, released: isReleased ? step.intent : undefined };
}

function nodeErrorOf(run: RunState, ready: ReadyNode, body: Body, failure: GuestFailure): NodeError {
  const { message, gist, advice, frames } = failure;
  const hint = hintFor(run, ready, body, message);
  if (!ready.taint)
    return { message: run.secrets.redact(message), advice: advice && run.secrets.redact(advice), hint, frames };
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
