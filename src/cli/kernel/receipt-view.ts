import type { CommitPredicate } from '../../kernel/receipts/commit.ts';
import type { CheckEvidence, Counts, StepEvidence, Strength } from '../../kernel/receipts/evidence.ts';
import { describeStrength, describeSurvivor } from '../../kernel/strength.ts';
import { short, table } from '../ui/format.ts';
import { oneLine, style } from '../ui/style.ts';

export function renderCommitReceipt(subject: Record<string, string>, receipt: CommitPredicate, signer = ''): string {
  const { ran, agent, heldout, sandbox, toolchain } = receipt;
  const rows = [
    ['verdict', `${receipt.verdict}, at ${receipt.time}`],
    ...(receipt.known ? [['evidence', receipt.known]] : []),
    [
      'commit',
      `${short(subject.gitCommit ?? '')}, tree ${short(subject.gitTree ?? '')}, on base ${short(receipt.base)}`,
    ],
    [
      'ran on',
      ran.on === 'own-tree' ? "this commit's own files" : `the last commit of its merge batch, ${short(ran.commit)}`,
    ],
    ...(receipt.task ? [['task', receipt.task]] : []),
    ...(agent ? [['agent', agent.model ? `${agent.name} (${agent.model})` : agent.name]] : []),
    ...receipt.checks.map((check) => ['check', describeCheck(check)]),
    ['held-out', heldout ? `${describeCounts(heldout)}, digest ${short(heldout.digest)}` : 'none'],
    ...strengthRows(receipt.strength),
    ...receipt.steps.filter(({ status }) => status !== 'passed').map((step) => [step.status, describeStep(step)]),
    ...receipt.approvals.map(({ message, by }) =>
      by ? ['approved', `${message} (by ${by})`] : ['to review', message],
    ),
    ['sandbox', [sandbox.kind, sandbox.version, sandbox.image].filter(Boolean).join(' ')],
    ['toolchain', describeToolchain(toolchain)],
    ...(receipt.workers ?? []).map((worker) => [
      'worker',
      `${worker.name} (key ${worker.key}) judged the ${worker.judged}; toolchain: ${describeToolchain(worker.toolchain)}`,
    ]),
    ['policy', short(receipt.policy) + (receipt.policyFrom ? `, from commit ${short(receipt.policyFrom)}` : '')],
    ['log', `event ${receipt.log.seq}, ${short(receipt.log.digest)}`],
    ['key', signer],
  ];
  return table(rows.map(([label = '', value = '']) => [style.dim(oneLine(label)), oneLine(value, 300)]));
}

export function describeCheck(check: CheckEvidence): string {
  if (check.kind === 'exit-code') return `${check.name}: exit code only`;
  const notes = [
    check.failedOnBase?.length &&
      `${check.failedOnBase.length} failed on the base too: ${check.failedOnBase.join(', ')}`,
    check.flaky?.length && `${check.flaky.length} flaky`,
  ];
  return `${check.name}: ${[describeCounts(check), ...notes.filter(Boolean)].join(', ')} (${check.runner})`;
}

export function strengthRows(strength: Strength | undefined): string[][] {
  if (!strength) return [];
  return [
    ['strength', describeStrength(strength)],
    ...strength.survivors.map((each) => ['survivor', describeSurvivor(each)]),
  ];
}

function describeToolchain(toolchain: Record<string, string>): string {
  const tools = Object.entries(toolchain).map((tool) => tool.join(' '));
  return tools.join(', ') || 'not known';
}

function describeStep({ step, note }: StepEvidence): string {
  return note ? `${step}: ${note}` : step;
}

function describeCounts({ passed, failed, skipped }: Counts): string {
  return `${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ''}`;
}
