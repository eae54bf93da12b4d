// Writes one JSON line for each of AVA's tests, from what its workers tell it.
// AVA takes no reporter, and its TAP output names a test's file only when several files run.
const { appendFileSync } = require('node:fs');
const threads = require('node:worker_threads');
const processes = require('node:child_process');

const FAULT = /^(hook-failed|uncaught-exception|unhandled-rejection|internal-error|missing-ava-import|process-exit)$/;
const write = (entry) => appendFileSync(`/assay/out/${process.pid}.jsonl`, `${JSON.stringify(entry)}\n`);

function describe({ type, err = {} }) {
  const details = (err.formattedDetails ?? err.values ?? []).map(({ label, formatted }) => `${label}\n${formatted}`);
  return [err.message || type, ...details, err.stack].filter(Boolean).join('\n');
}

function watch(worker, fileOf) {
  const waiting = new Set();
  worker.on('message', ({ ava: event = {} } = {}) => {
    const [file, { type, title: name }] = [fileOf(), event];
    if (!file) return;
    if (type === 'selected-test' && (event.skip || event.todo)) write({ file, name, status: 'skipped' });
    else if (type === 'selected-test') waiting.add(name);
    else if (type === 'test-passed' && waiting.delete(name))
      write({ file, name, status: 'passed', ms: event.duration });
    else if (type === 'test-failed' && waiting.delete(name))
      write({ file, name, status: 'failed', message: describe(event) });
    else if (FAULT.test(type)) write({ file, status: 'failed', message: describe(event) });
  });
  process.once('exit', () => {
    for (const name of waiting) write({ file: fileOf(), name, status: 'failed', message: 'It never finished.' });
  });
  return worker;
}

const { Worker } = threads;
threads.Worker = class extends Worker {
  constructor(script, options) {
    super(script, options);
    watch(this, () => options?.workerData?.options?.file);
  }
};

const { fork } = processes;
processes.fork = (...args) => {
  const child = fork(...args);
  const { send } = child;
  let file;
  child.send = (message, ...rest) => {
    file ??= message?.ava?.options?.file;
    return send.call(child, message, ...rest);
  };
  return watch(child, () => file);
};

require('node:module').syncBuiltinESMExports();
process.setMaxListeners(0);
write({ status: 'ready' });
