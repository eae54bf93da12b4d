// Writes one JSON line for each of uvu's tests. uvu takes no reporter, and names no test that passes.
// A suite's tests are in view only once: when `run` binds them to uvu's own function `runner`.
const { appendFileSync } = require('node:fs');
const { fileURLToPath } = require('node:url');

const results = [];

module.exports = () => {
  const { bind } = Function.prototype;
  Function.prototype.bind = function (...given) {
    const [, suite, title] = given;
    if (this.name === 'runner' && Array.isArray(suite?.bEach)) watch(suite, title, loadingFile());
    return bind.apply(this, given);
  };
  process.once('exit', () => {
    const lines = [{ status: 'ready' }, ...results].map((entry) => `${JSON.stringify(entry)}\n`);
    appendFileSync(`/assay/out/${process.pid}.jsonl`, lines.join(''));
  });
};

function watch(suite, title, file) {
  const chosen = suite.only.length > 0 ? suite.only : suite.tests;
  const resultOf = ({ name }, status) => ({ file, name: title ? `${title} > ${name}` : String(name), status });
  // uvu passes a suite whose `before` throws, and runs none of it.
  const own = chosen.map((test) => ({ ...resultOf(test, 'failed'), message: 'It never finished.' }));
  results.push(...own, ...(chosen === suite.only ? suite.tests.map((test) => resultOf(test, 'skipped')) : []));

  let at = -1;
  const watched = (step, outcome) => async (state) => {
    try {
      await step(state);
      Object.assign(own[at], outcome);
    } catch (error) {
      const message = [error?.message, error?.details, error?.stack ?? error].filter(Boolean).join('\n');
      Object.assign(own[at], { status: 'failed', message });
      throw error;
    }
  };
  for (const test of chosen) test.handler = watched(test.handler, { status: 'passed', message: undefined });
  suite.bEach = [() => at++, ...suite.bEach.map((hook) => watched(hook))];
  suite.aEach = suite.aEach.map((hook) => watched(hook));
}

/** The module whose top level is running, since a helper in another file may be what calls `run`. */
function loadingFile() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: (_, frames) => frames, stackTraceLimit: 100 });
  const { stack } = new Error();
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  const own = stack.filter((frame) => /^(file:|\/)(?!assay\/|.*\/node_modules\/)/.test(frame.getFileName() ?? ''));
  const file = (own.find((frame) => !frame.getFunctionName()) ?? own.at(-1))?.getFileName() ?? '';
  return file.startsWith('file:') ? fileURLToPath(file).replace(/^\/+/, '/') : file;
}
