import { words } from './format.ts';
import { Icon } from './icon.tsx';

export type Tone = 'good' | 'warn' | 'bad' | 'busy' | 'idle';

const TONES: [Tone, RegExp][] = [
  ['good', /^(landed|admitted|passed|approved|accepted|valid|completed|success)$/i],
  ['warn', /^(needs-answer|needs-approval|blocked|unavailable|unjudged|unbuilt|stale|halted|warned)$/i],
  ['busy', /^(running|working|judging)$/i],
  ['bad', /^(refused|rejected|revoked|invalid)$|fail|error/i],
];

/** One colour for each state, wherever it is shown. */
export function toneOf(state: string): Tone {
  return TONES.find(([, states]) => states.test(state))?.[0] ?? 'idle';
}

/** A state by colour, by shape and by word. */
export function Badge({ state, label = words(state) }: { state: string; label?: string }) {
  const tone = toneOf(state);
  return (
    <span className={`badge ${tone}`}>
      <Icon name={tone} />
      {label}
    </span>
  );
}
