// Each feature of modules and pipelines on ten times its usual input. In proportion is ten times as long.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { moduleFeatures } from '../features/modules.mjs';
import { pipelineFeatures } from '../features/pipelines.mjs';
import { race } from '../measure.mjs';

export default async function* ({ large }) {
  if (!large) return;
  const standIn = spawn(process.execPath, [join(import.meta.dirname, '../features/stand-in.mjs')]);
  try {
    const [port] = await once(createInterface(standIn.stdout), 'line');
    for (const [what, usual, prepare] of [...moduleFeatures, ...pipelineFeatures(`127.0.0.1:${port}`)]) {
      const times = await race({ theirs: () => prepare(usual), ours: () => prepare(10 * usual) }, 1);
      const work = what.replace(/\bN\b/, (10 * usual).toLocaleString('en-US'));
      yield { work, peer: 'a tenth of that', ...times, atMost: 10, mbAtMost: 300 };
    }
  } finally {
    standIn.kill();
  }
}
