import { useMemo, useState } from 'react';
import { number } from '../ui/format.ts';
import type { Choice } from './lens.tsx';

const AT_FIRST = 24;

interface LedgerBarProps {
  ledger: Record<string, unknown>;
  chosen: string | undefined;
  choose(choice: Choice): void;
}

export function LedgerBar({ ledger, chosen, choose }: LedgerBarProps) {
  const [most, setMost] = useState(AT_FIRST);
  const entries = useMemo(() => {
    const shown = Object.entries(ledger).slice(0, most);
    return shown.map(([address, value]) => ({ address, start: JSON.stringify(value).slice(0, 60) }));
  }, [ledger, most]);
  const rest = Object.keys(ledger).length - entries.length;
  return (
    <section className="ledger" aria-label="Ledger">
      <h2>Ledger</h2>
      {entries.length === 0 && <span className="small">No node wrote a value.</span>}
      {entries.map(({ address, start }) => (
        <button key={address} type="button" aria-pressed={address === chosen} onClick={() => choose({ address })}>
          <code className="clip">{address}</code>
          <code className="clip muted">{start}</code>
        </button>
      ))}
      {rest > 0 && (
        <button type="button" onClick={() => setMost(most * 4)}>
          {number(rest)} more
        </button>
      )}
    </section>
  );
}
