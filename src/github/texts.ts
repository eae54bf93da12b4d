// All that Assay writes on GitHub. It is drawn from the prompt and the receipt, and never from a verdict's reasons.
import type { CommitId } from '../kernel/git/repository.ts';
import type { CommitFacts } from '../kernel/receipts/commit.ts';
import type { Envelope } from '../kernel/receipts/envelope.ts';
import type { CheckEvidence } from '../kernel/receipts/evidence.ts';

export const STATUS_CONTEXT = 'assay/receipt';
/** GitHub takes 65,536 characters in a body. */
const MAX_PART_LENGTH = 20_000;

export function splitMessage(message: string): { title: string; rest: string } {
  const [title = '', ...lines] = message.split('\n');
  return { title, rest: lines.join('\n').trim() };
}

export function pullBody(task: string, prompt: string, issue: number | undefined): string {
  const intro = `An agent made this change for task \`${task}\`, and Assay admitted it. Its receipt is in a comment below.`;
  const warning = 'If you push to this branch or close this pull request, Assay leaves it to you.';
  return [intro, fenced(prompt), issue && `Closes #${issue}`, warning].filter(Boolean).join('\n\n');
}

export function statusText({ checks }: CommitFacts, signer: string): string {
  const passed = checks.reduce((sum, check) => sum + check.passed, 0);
  return `Admitted${passed > 0 ? `: ${passed} passed` : ''}. Signed by key ${signer}.`;
}

/** The first line marks the comment, so that it is posted once. */
export function receiptComment(head: CommitId, facts: CommitFacts, envelope: Envelope): string {
  const { base, agent, checks, heldout, steps, approvals, sandbox } = facts;
  const lines = [
    facts.known,
    `base: ${base}`,
    agent && `agent: ${agent.name}${agent.model ? ` (${agent.model})` : ''}`,
    ...checks.map((check) => `check ${check.name}: ${describeCheck(check)}`),
    `held-out tests: ${heldout ? 'passed' : 'none'}`,
    ...steps.map(({ step, status }) => status === 'unavailable' && `unavailable: ${step}`),
    ...approvals.map(({ message, by }) => `approved: ${message} (by ${by})`),
    `sandbox: ${sandbox.kind} ${sandbox.version}`,
    `key: ${envelope.signatures[0]?.keyid}`,
  ];
  const signed = JSON.stringify(envelope);
  const parts = [
    `<!-- assay receipt ${head} -->\n**Assay admitted ${head}.**`,
    fenced(lines.filter(Boolean).join('\n')),
    `Anyone can write a comment. To check the signature: \`assay sync && assay receipt verify ${head}\``,
    signed.length <= MAX_PART_LENGTH && `<details><summary>The receipt</summary>\n\n${fenced(signed)}\n\n</details>`,
  ];
  return parts.filter(Boolean).join('\n\n');
}

function describeCheck({ kind, passed, failed, skipped }: CheckEvidence): string {
  return kind === 'exit-code' ? 'exit code only' : `${passed} passed, ${failed} failed, ${skipped} skipped (${kind})`;
}

/** Inside a fence that it cannot close, text is never a link, an image, a mention or a command. */
function fenced(text: string): string {
  const cut = text.length > MAX_PART_LENGTH ? `${text.slice(0, MAX_PART_LENGTH)}…` : text;
  const shown = cut.replace(/`{9,}/g, '`'.repeat(8));
  const fence = '`'.repeat(Math.max(2, ...(shown.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence}text\n${shown.trim()}\n${fence}`;
}
