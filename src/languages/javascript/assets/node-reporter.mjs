// A node:test reporter that writes one JSON line for each test. Node 20's own JUnit output names no files.
import { appendFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const pathOf = (file = '') => (file.startsWith('file:') ? fileURLToPath(file) : resolve(file));

function describe(error) {
  const cause = error?.cause ?? error;
  return String(cause?.stack ?? cause?.message ?? cause ?? '');
}

export default async function* report(events) {
  const write = (entry) => appendFileSync(`/assay/out/${process.pid}.jsonl`, `${JSON.stringify(entry)}\n`);
  const titles = [];
  const printed = new Map();
  let running = process.execArgv.includes('--test') ? undefined : process.argv[1];
  write({ status: 'ready' });

  for await (const { type, data } of events) {
    if (type === 'test:stdout') running = data.file;
    if (type === 'test:stderr') {
      printed.set(pathOf(data.file), `${printed.get(pathOf(data.file)) ?? ''}${data.message}`.slice(-4000));
    }
    if (type === 'test:start') titles.splice(data.nesting, Infinity, data.name);
    if (type !== 'test:pass' && type !== 'test:fail') continue;

    const { error, type: kind, duration_ms: ms } = data.details;
    const outcome = type === 'test:pass' ? 'passed' : 'failed';
    const status = data.skip || data.todo ? 'skipped' : outcome;
    const name = [...titles.slice(0, data.nesting), data.name].join(' > ');
    if (data.nesting === 0 && resolve(data.name) === pathOf(data.file)) {
      write({ file: pathOf(data.file), status, message: printed.get(pathOf(data.file)) ?? describe(error) });
    } else if (kind !== 'suite' || (error && error.failureType !== 'subtestsFailed')) {
      write({ file: pathOf(running ?? data.file), name, status, ms, message: describe(error) });
    }
    if (status === 'failed') yield `failed: ${name}\n`;
  }
}
