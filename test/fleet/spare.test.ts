import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Fleet } from '../support/fleet.ts';

test('a large lane starts from files that were written ahead, and holds its own tree and nothing older', async () => {
  const many = Object.fromEntries(Array.from({ length: 2000 }, (_, n) => [`many/${n}`, '']));
  const fleet = await Fleet.cheap({ files: { ...many, 'old/gone': 'secret', edited: 'one' } });
  const look =
    'ls; cat edited many/1 marked; git status --short; git cat-file --batch-all-objects --batch | tr -d "\\0"';
  // An agent that gives up spares the checks their copies.
  const lane = async (id) => {
    await fleet.add({ [id]: { run: `${look} | grep -a secret; echo No > /outbox/give-up.txt`, attempts: 1 } });
    await fleet.assay('wave');
    return fleet.transcript(id, 1);
  };
  expect(await lane('first')).toContain('secret');

  const spares = join(fleet.env.ASSAY_HOME, 'cache/spares');
  const [index] = readdirSync(spares, { recursive: true }).filter((path) => path.endsWith('.git/index'));
  writeFileSync(join(spares, index, '../../many/1'), 'damaged');
  writeFileSync(join(spares, index, '../../marked'), 'from the spare');
  fleet.commit({ old: null, edited: 'two' });
  const seen = await lane('second');
  expect(seen).toContain('twofrom the spare');
  expect(seen).not.toMatch(/secret|damaged|\bold\b| M /);
});
