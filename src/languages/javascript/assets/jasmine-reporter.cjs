// A Jasmine reporter that writes one JSON line for each spec, and for each failure outside one.
const { appendFileSync } = require('node:fs');
const { fileURLToPath } = require('node:url');

const write = (entry) => appendFileSync(`/assay/out/${process.pid}.jsonl`, `${JSON.stringify(entry)}\n`);
const messageOf = ({ failedExpectations = [] }) =>
  failedExpectations.map(({ message, stack }) => `${message}\n${stack ?? ''}`).join('\n');

module.exports = class Reporter {
  reporterCapabilities = { parallel: true };
  #suites = new Map();

  /** The outermost suite's file is the one that ran, whichever helper declared the spec. */
  #placeOf({ fullName = '', description = '', filename = '' }) {
    const outer = this.#suites.get(fullName.slice(0, -description.length - 1));
    if (outer) return { file: outer.file, name: `${outer.name} > ${description}` };
    return { file: filename.startsWith('file:') ? fileURLToPath(filename) : filename, name: description };
  }

  jasmineStarted() {
    write({ status: 'started' });
  }

  suiteStarted(suite) {
    this.#suites.set(suite.fullName, this.#placeOf(suite));
  }

  specDone(spec) {
    const status = spec.status === 'passed' || spec.status === 'failed' ? spec.status : 'skipped';
    write({ ...this.#placeOf(spec), status, ms: spec.duration ?? undefined, message: messageOf(spec) });
  }

  suiteDone(suite) {
    if (messageOf(suite)) write({ ...this.#placeOf(suite), status: 'failed', message: messageOf(suite) });
  }

  jasmineDone(run) {
    if (messageOf(run)) write({ status: 'failed', message: messageOf(run) });
    write({ status: 'finished' });
  }
};
