import { text } from 'node:stream/consumers';
import { openAssay } from '../../assay.ts';
import { forAgent } from '../../kernel/reason.ts';
import { parseUpdates } from '../../repo/hooks/branch-rules.ts';
import type { PushedBranch, PushVerdict } from '../../repo/hooks/pre-push.ts';
import { interruptSignal } from '../interrupt.ts';
import { short } from '../ui/format.ts';
import { printAside } from '../ui/output.ts';
import { renderReasons } from '../ui/reasons.ts';
import { errorStyle, printable } from '../ui/style.ts';

const RECEIPTS: Record<PushedBranch['receipt'], string> = {
  signed: 'has a signed receipt. `assay sync` shares it',
  'signed-before': 'was admitted already. `assay sync` shares its receipt',
  'nothing-new': 'changes no file, and needs no receipt',
  'no-policy': 'has no receipt, since it starts from a commit with no assay.toml. It was scanned for secrets',
  'no-check': 'has no receipt, since the policy has no check. It passed the gates',
};

const ADVICE: Record<string, string> = {
  secret:
    "Take the secret out of the commit that is named: removing it in a later one is not enough. If it is made up, name its file in the target's [gates] allow_secrets.",
  'still-failing':
    'Run `assay accept`, and push again. If the target has mended that test since, rebase on it instead.',
};

export async function run(remote: string): Promise<void> {
  const updates = parseUpdates(await text(process.stdin));
  const { isTTY } = process.stderr;
  const onStep = (step: string) => isTTY && printAside(errorStyle.dim(`assay: ${step}…`));
  const { internal } = await openAssay();
  const verdict = await internal.judgePush({ remote, updates }, { signal: interruptSignal(), onStep });
  if (!verdict) return;
  // An agent may be the one that pushes.
  const reasons = isTTY ? verdict.reasons : forAgent(verdict.reasons);
  const rendered = renderReasons(reasons, { brief: verdict.outcome === 'needs-approval' });
  const words = [rendered, ending(verdict)].filter(Boolean).join('\n\n');
  if (words) printAside(words);
  process.exitCode = { admitted: 0, 'needs-approval': 0, refused: 1, error: 2 }[verdict.outcome];
}

function ending({ outcome, reasons, branches }: PushVerdict): string {
  if (outcome === 'error')
    return 'Assay could not judge this push, and stopped it. `git push --no-verify` skips the hook.';
  if (outcome === 'refused') {
    const advice = new Set(reasons.flatMap(({ code }) => ADVICE[code] ?? []));
    return ['Assay stopped this push.', ...advice].join(' ');
  }
  const lines = branches.map(
    ({ branch, commit, receipt }) => `${printable(branch)} (${short(commit)}) ${RECEIPTS[receipt]}`,
  );
  if (outcome === 'needs-approval') lines.unshift('that is for your reviewer to approve, and does not stop the push');
  return lines.map((line) => `assay: ${line}.`).join('\n');
}
