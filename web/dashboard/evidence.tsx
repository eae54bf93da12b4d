import { printable } from '../../src/cli/ui/printable.ts';
import type { Reason } from '../../src/kernel/reason.ts';
import type { CheckEvidence, Counts, Evidence } from '../../src/kernel/receipts/evidence.ts';
import { describeStrength, describeSurvivor } from '../../src/kernel/strength.ts';
import { Badge, toneOf } from '../ui/badge.tsx';
import { joined, number, words } from '../ui/format.ts';
import { Icon } from '../ui/icon.tsx';
import { Facts, keyed } from '../ui/parts.tsx';
import { Pre, Sentence } from '../ui/text.tsx';

export function Reasons({ reasons }: { reasons: readonly Reason[] }) {
  return keyed(reasons).map(([key, { code, outcome, audience, message, where, detail }]) => (
    <div key={key} className="part">
      <div className="inline">
        <Badge state={outcome} label={code} />
        {audience === 'person' && <span className="tag">hidden from agents</span>}
        {where?.file && <code className="muted">{printable([where.file, where.line].filter(Boolean).join(':'))}</code>}
      </div>
      <Pre text={message} className="prose" />
      {/* What a person is asked to approve is never cut or folded. */}
      {detail && outcome === 'needs-approval' && <Pre text={detail} whole className="block" />}
      {detail && outcome !== 'needs-approval' && (
        <details open={detail.length < 400}>
          <summary className="small">Evidence</summary>
          <Pre text={detail} className="block" />
        </details>
      )}
    </div>
  ));
}

function tally({ passed, failed, skipped }: Counts): string {
  return joined(`${number(passed)} passed`, `${number(failed)} failed`, skipped > 0 && `${number(skipped)} skipped`);
}

function describeCheck(check: CheckEvidence): string {
  if (check.kind === 'exit-code') return 'exit code only';
  const { failedOnBase = [], flaky = [] } = check;
  return joined(
    tally(check),
    failedOnBase.length > 0 && `${failedOnBase.length} failed on the base too`,
    flaky.length > 0 && `${flaky.length} flaky`,
  );
}

export function Checks({ checks, heldout, strength }: Pick<Evidence, 'checks' | 'heldout' | 'strength'>) {
  const rows = checks.map((check) => [
    `Check ${check.name}`,
    <div key={check.name}>
      {describeCheck(check)}
      {check.kind !== 'exit-code' && <p className="small">{check.runner}</p>}
    </div>,
  ]);
  const score = strength && (
    <div>
      {describeStrength(strength)}
      {keyed(strength.survivors).map(([key, survivor]) => (
        <p key={key} className="small">
          <Sentence text={describeSurvivor(survivor)} />
        </p>
      ))}
    </div>
  );
  return <Facts rows={{ ...Object.fromEntries(rows), 'Held out': heldout && tally(heldout), Strength: score }} />;
}

export function Steps({ steps, checks, heldout }: Evidence) {
  const counted: Record<string, string | null> = {
    checks: checks.map((check) => `${check.name}: ${describeCheck(check)}`).join('; '),
    'held-out': heldout && tally(heldout),
  };
  return (
    <ol className="steps">
      {keyed(steps).map(([key, { step, status, note }]) => (
        <li key={key} className={toneOf(status)}>
          <strong>{words(step)}</strong>
          <span className="inline ink">
            <Icon name={toneOf(status)} />
            {words(status)}
          </span>
          <span className="muted">{printable(joined(counted[step], note))}</span>
        </li>
      ))}
    </ol>
  );
}

export function describePlace({ sandbox, toolchain }: Pick<Evidence, 'sandbox' | 'toolchain'>): string {
  const tools = Object.entries(toolchain).map((tool) => tool.join(' '));
  return joined(`${sandbox.kind} ${sandbox.version}`, sandbox.image, ...tools);
}
