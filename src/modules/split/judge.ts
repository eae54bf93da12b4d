import { refusal } from '../../kernel/reason.ts';
import { inOrder } from '../../util/graph.ts';
import { type Comparison, compare } from '../compare/compare.ts';
import type { ModuleJob } from '../fill/lane.ts';
import { sizeOf } from '../inspect.ts';
import { Ledger } from '../ledger/ledger.ts';
import type { Linked } from '../read/identity.ts';
import { callGraph, link, type Named } from '../read/links.ts';
import { loadModule } from '../read/module.ts';
import { storeSnapshot } from '../read/snapshot.ts';
import type { ModuleReason } from '../reason.ts';
import { exchange, isSameAnswer } from '../run/cases.ts';
import type { Answer } from '../run/guest.ts';
import { runScenarios } from '../scenarios/run.ts';
import { show } from '../values.ts';
import { weigh } from '../verify/limits.ts';
import { type ModuleVerdict, verify } from '../verify/verify.ts';
import type { SplitProposal } from './proposal.ts';

/** For each operation. A module's tests are weakest at just the size that calls for a split. */
const INPUTS = 1000;
/** What it takes to pass one operation on, and to import the means. */
const LINES_TO_PASS_ON = 3;

export interface JudgedSplit {
  reasons: ModuleReason[];
  /** The parent comes last. */
  parts: (Named & { verdict: ModuleVerdict })[];
  inputs: Comparison['inputs'];
}

/** Nothing is recorded here, so a parent that passes its tests and changes an answer never counts as admitted. */
export async function judgeSplit(job: ModuleJob, proposal: SplitProposal): Promise<JudgedSplit> {
  const { program } = job;
  const ledger = new Ledger(program.workspace);
  const judged: JudgedSplit = { reasons: await sizeFaults(job, proposal), parts: [], inputs: {} };
  const find = (name: string): Linked | undefined =>
    judged.parts.find((part) => part.name === name) ?? ledger.live(name);
  const parts = new Map([...proposal.children, proposal.parent].map((part) => [part.node.name, part]));
  for (const { node, snapshot } of inOrder(callGraph([...parts.values()].map((part) => part.node))).flatMap(
    (name) => parts.get(name) ?? [],
  )) {
    if (judged.reasons.length > 0) return judged;
    const linked = link(program.store, storeSnapshot(program.store, snapshot), node.calls, find);
    const verdict = await verify(linked, program);
    judged.parts.push({ name: node.name, ...linked, verdict });
    judged.reasons = verdict.reasons.map((reason) => ({
      ...reason,
      message: `Module ${node.name}: ${reason.message}`,
    }));
  }
  const whole = find(job.name);
  if (judged.reasons.length > 0 || !whole) return judged;

  const called = new Set<string>();
  storeSnapshot(program.store, job.snapshot);
  const modules = [loadModule(program.store, job.linked), loadModule(program.store, whole)] as const;
  const { inputs, disagreements } = await compare(
    [...modules],
    { inputs: INPUTS, agrees },
    { ...program, onCall: (name) => called.add(name) },
  );
  const reasons = [
    ...disagreements.map(changedAnswer),
    ...Object.keys(inputs)
      .filter((op) => inputs[op] === 0)
      .map(neverCompared),
    ...proposal.children.flatMap(({ node: { name } }) =>
      called.has(name) ? [] : refusal('bad-split', `No input led to a call of ${name}.`),
    ),
  ];
  const played = reasons.length > 0 ? [] : await runScenarios(program.scenarios, find, program);
  const broken = played
    .filter(({ modules: reached }) => reached.includes(job.name))
    .flatMap((result) => result.reasons);
  return { ...judged, inputs, reasons: [...reasons, ...broken] };
}

/** A child is held to the parent's thresholds too, since it has written its own. */
async function sizeFaults({ name, snapshot }: ModuleJob, { parent, children }: SplitProposal): Promise<ModuleReason[]> {
  const { limits } = snapshot.manifest;
  const faults: ModuleReason[] = [];
  for (const { node, snapshot: child } of children) {
    const size = await sizeOf(child);
    const [passed] = [...weigh(size.lines, { limits, interface: child.interface }).passed, ...size.passed];
    if (passed) faults.push(refusal('too-many-lines', `The child ${node.name} has ${passed}.`));
  }
  const [before, after] = [await sizeOf(snapshot), await sizeOf(parent.snapshot)];
  const most = Math.min(limits.mitosis_loc, Math.max(before.lines / 2, LINES_TO_PASS_ON * (before.operations + 1)));
  if (after.lines > most)
    faults.push(
      refusal(
        'too-many-lines',
        `${name} keeps ${after.lines} lines, and a thin parent has at most ${Math.floor(most)}.`,
      ),
    );
  return faults;
}

/** A caller sees an error's message too. A crash's message names the code's own insides, and silence is nothing to keep. */
function agrees(before: Answer, after: Answer): boolean {
  if (before.kind !== 'error' || after.kind !== 'error')
    return before.kind === 'silence' || isSameAnswer(before, after);
  return before.code === after.code && (before.code === 'EUNCAUGHT' || before.message === after.message);
}

function changedAnswer({ op, input, answers }: Comparison['disagreements'][number]): ModuleReason {
  const lines = answers.map((answer, index) => `${index === 0 ? 'before' : 'after '}: ${exchange(op, input, answer)}`);
  return refusal('answer-changed', `The split changes what ${op} answers to ${show(input)}.`, {
    detail: lines.join('\n'),
  });
}

/** No agent can mend this, so no further attempt is paid for. */
function neverCompared(op: string): ModuleReason {
  return {
    ...refusal('no-inputs', `No input could be made for ${op}. Give its schema some \`examples\`.`),
    outcome: 'error',
  };
}
