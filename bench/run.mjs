// Usage: npm run bench [-- SUITE...] [--small]. With --small, the runs at ten times the size are left out.
// A suite is a file in suites/ whose default export yields rows of {work, ours, peer, theirs, atMost?, mbAtMost?}.
import { readdirSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';

const { values, positionals } = parseArgs({ allowPositionals: true, options: { small: { type: 'boolean' } } });
const all = readdirSync(join(import.meta.dirname, 'suites')).map((file) => file.replace(/\.mjs$/, ''));

const time = (ms) => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`);
const figure = ({ ms, mb }) => (mb ? `${time(ms)}, ${Math.round(mb)} MB` : time(ms));

function line({ work, ours, peer, theirs, atMost, mbAtMost }) {
  const ratio = ours.ms / theirs.ms;
  const targets = [
    atMost && `${Number(atMost.toFixed(3))}: ${ratio <= atMost ? 'met' : '**missed**'}`,
    mbAtMost && `${mbAtMost} MB: ${ours.mb <= mbAtMost ? 'met' : '**missed**'}`,
  ];
  return `| ${[work, figure(ours), peer, figure(theirs), ratio.toFixed(2), targets.filter(Boolean).join('; ')].join(' | ')} |`;
}

console.log(
  `${cpus().length} cores (${cpus()[0].model}), ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}`,
);
for (const name of positionals.length > 0 ? positionals : all) {
  const { default: suite } = await import(`./suites/${name}.mjs`);
  console.log(`\n### ${name}\n\n| Work | Assay | Beside | Its time | Ratio | At most |\n|${' --- |'.repeat(6)}`);
  // A row that is a string is printed as it is.
  for await (const row of suite({ large: !values.small })) console.log(typeof row === 'string' ? row : line(row));
}
