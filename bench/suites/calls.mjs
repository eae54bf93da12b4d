// A warm call of a module, in its sandbox and with both schemas checked, beside a line of JSON to a child process and back.
import { join } from 'node:path';
import { assay, run } from '../measure.mjs';
import { assayWorkspace } from './modules.mjs';

export default function* () {
  const dir = assayWorkspace(1, { byCases: true });
  run(assay('module', 'build'), dir);
  const { bare, ...ours } = JSON.parse(run([process.execPath, join(import.meta.dirname, '../warm-call.mjs')], dir));
  for (const [name, ms] of Object.entries(ours)) {
    const peer = 'bare JSON round trips to a child process';
    yield {
      work: `1,000 warm calls by \`${name}\``,
      ours: { ms: 1000 * ms },
      peer,
      theirs: { ms: 1000 * bare },
      atMost: 2,
    };
  }
}
