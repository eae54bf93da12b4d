import { readFileSync } from 'node:fs';
import { assetPath } from '../util/assets.ts';

const RUN_SLOT = '<script type="application/json" id="run">';

/** The standalone Lens, with the text of a run's log inside it if one is given. */
export function lensPage(log?: string): string {
  const page = readFileSync(assetPath('lens.html'), 'utf8');
  if (log === undefined) return page;
  // With no `<`, nothing in the run can end its element or start another.
  return page.replace(RUN_SLOT, () => RUN_SLOT + JSON.stringify(log).replaceAll('<', '\\u003c'));
}

export function isLensPage(content: Buffer): boolean {
  return content.includes(RUN_SLOT);
}
