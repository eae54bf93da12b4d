import { useState } from 'react';
import type { FleetView } from '../../../src/server/dashboard/views.ts';
import { dollars, spending } from '../../ui/format.ts';
import { Card } from '../../ui/parts.tsx';

const HOUR_MS = 3_600_000;
const RANGES = { Day: 24, Week: 168 };

/** The budget holds for any 24 hours, so the line beneath it is the total of the 24 that end at each hour. */
export function SpendCard({ hours, budget }: { hours: FleetView['spentByHour']; budget: number | undefined }) {
  const [length, setLength] = useState(RANGES.Day);
  const spent = new Map(hours.map(({ hour, usd }) => [Date.parse(hour) / HOUR_MS, usd]));
  const last = (many: number, end: number) => Array.from({ length: many }, (_, index) => end - many + 1 + index);
  const sum = (span: number[]) => span.reduce((total, hour) => total + (spent.get(hour) ?? 0), 0);
  const span = last(length, Math.floor(Date.now() / HOUR_MS));
  const totals = span.map((hour) => sum(last(24, hour)));
  const top = Math.max(budget ?? 0, ...totals, 0.01);
  const y = (usd: number) => 100 - (usd / top) * 100;
  const line = totals.map((usd, index) => `${index + 0.5} ${y(usd)}`).join('L');
  const bars = span.map((hour, index) => `M${index + 0.15} 100V${y(spent.get(hour) ?? 0)}h0.7V100z`).join('');
  const shown = hours.filter(({ hour }) => span.includes(Date.parse(hour) / HOUR_MS));
  const summary = `${spending(shown)} in ${length === RANGES.Day ? '24 hours' : '7 days'}`;
  const ranges = Object.entries(RANGES).map(([name, many]) => (
    <button key={name} type="button" className="chip" aria-pressed={many === length} onClick={() => setLength(many)}>
      {name}
    </button>
  ));
  return (
    <Card title="Spend" aside={ranges}>
      <figure className="padded spend">
        <div className="inline spread small">
          <span>{summary}</span>
          {budget !== undefined && <span className="key budget">Budget, {dollars(budget)} a day</span>}
        </div>
        <svg viewBox={`0 0 ${length} 100`} preserveAspectRatio="none" role="img">
          <title>{`${summary}. The highest 24-hour total of known prices was ${dollars(Math.max(...totals))}.`}</title>
          <path className="area" d={`M0.5 100L${line}V100z`} />
          <path className="bars" d={bars} />
          <path className="running" d={`M${line}`} />
          {budget !== undefined && <path className="budget" d={`M0 ${y(budget)}H${length}`} />}
        </svg>
        <figcaption className="inline spread small">
          <span>{length === RANGES.Day ? '24 h ago' : '7 days ago'}</span>
          <span className="inline">
            <span className="key running">24-hour total</span>
            <span className="key bars">Each hour</span>
          </span>
          <span>Now</span>
        </figcaption>
      </figure>
    </Card>
  );
}
