import type { Strength } from './receipts/evidence.ts';

export function describeStrength({ caught, survivors, untried }: Strength): string {
  const tried = caught + survivors.length;
  return `${caught} of ${tried} ${tried === 1 ? 'mutant' : 'mutants'} caught${untried > 0 ? `, ${untried} not tried` : ''}`;
}

export function describeSurvivor({ file, line, change }: Strength['survivors'][number]): string {
  return `${file}:${line}: ${change}, and no test notices this`;
}

/** Rounded down, so that 100 means all. Undefined where no mutant was tried. */
export function percentCaught({ caught, survivors }: Strength): number | undefined {
  const tried = caught + survivors.length;
  return tried === 0 ? undefined : Math.floor((100 * caught) / tried);
}
