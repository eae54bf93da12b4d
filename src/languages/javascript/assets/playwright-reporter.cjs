// A Playwright reporter that writes one JSON line for each test, once its retries are over.
const { appendFileSync } = require('node:fs');

const write = (entry) => appendFileSync(`/assay/out/${process.pid}.jsonl`, `${JSON.stringify(entry)}\n`);
const STATUS = { expected: 'passed', flaky: 'passed', unexpected: 'failed', skipped: 'skipped' };

module.exports = class Reporter {
  tests = [];

  printsToStdio() {
    return false;
  }

  onBegin(_, suite) {
    write({ status: 'started' });
    this.tests = suite.allTests();
  }

  onError({ location, message = '', stack = message }) {
    write({ file: location?.file, status: 'failed', message: stack });
  }

  onEnd() {
    for (const test of this.tests) {
      const [, project, , ...titles] = test.titlePath();
      const last = test.results.at(-1);
      let file = test.parent;
      while (file.type !== 'file' && file.parent) file = file.parent;
      write({
        file: (file.location ?? test.location).file,
        name: [...titles, ...(project ? [`[${project}]`] : [])].join(' > '),
        // One that is marked to fail shows nothing by failing.
        status: test.expectedStatus === 'failed' && test.ok() ? 'skipped' : STATUS[test.outcome()],
        ms: last?.duration,
        retried: test.results.length > 1 || undefined,
        message: last?.errors.map(({ message }) => message).join('\n'),
      });
    }
    write({ status: 'finished' });
  }
};
