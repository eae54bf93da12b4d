// A Mocha reporter that writes one JSON line for each test, and for each hook that fails.
const { appendFileSync } = require('node:fs');

const write = (entry) => appendFileSync(`/assay/out/${process.pid}.jsonl`, `${JSON.stringify(entry)}\n`);

module.exports = function Reporter(runner) {
  write({ status: 'started' });
  runner.once('end', () => write({ status: 'finished' }));
  for (const [event, status] of Object.entries({ pass: 'passed', fail: 'failed', pending: 'skipped' })) {
    runner.on(event, (test, error) => {
      const name = test.titlePath().join(' > ');
      write({
        file: test.file ?? test.parent?.file ?? '',
        name,
        status,
        ms: test.duration,
        retried: test.currentRetry?.() > 0 || undefined,
        message: error?.stack ?? error?.message,
      });
    });
  }
};
