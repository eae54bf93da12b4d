// Preloaded into each Node process of a check, so that the runner reports per test whatever script wraps it.
const { appendFileSync, realpathSync, writeSync } = require('node:fs');

const report = `/assay/out/${process.pid}`;
const RUNNERS = {
  ava: [/\/ava\/(entrypoints\/)?cli\.m?js$/],
  mocha: [/\/mocha\/bin\/_?mocha(\.js)?$/, '--reporter', '/assay/mocha-reporter.cjs', '--no-bail'],
  jasmine: [/\/bin\/jasmine\.js$/, '--reporter=/assay/jasmine-reporter.cjs'],
  jest: [/\/(jest(-cli)?\/bin\/jest|react-scripts\/scripts\/test)\.js$/, '--json', `--outputFile=${report}.json`],
  vitest: [/\/vitest\/vitest\.mjs$/, '--reporter=dot', '--reporter=json', `--outputFile.json=${report}.json`],
};

/** Tests may start Node, or a runner, themselves. Those must behave as they do anywhere else. */
function unhook() {
  const { env } = process;
  env.NODE_OPTIONS = (env.NODE_OPTIONS ?? '').replace(env.ASSAY_NODE_OPTIONS, '').trim();
  env.PATH = (env.PATH ?? '').replace('/assay/bin:', '');
  if (!env.NODE_OPTIONS) delete env.NODE_OPTIONS;
  for (const name of ['ASSAY_RUNNER', 'ASSAY_NODE_OPTIONS', 'ASSAY_PROGRAM', 'ASSAY_LONE_FILE']) delete env[name];
}

function enterTestFile() {
  unhook();
  // The only event that names the file which node:test is running, rather than the one that called test().
  writeSync(1, '\n');
  if (process.execArgv.includes('--test-force-exit')) return;
  const file = script();
  const note = (status) => appendFileSync(`${report}.jsonl`, `${JSON.stringify({ file, status })}\n`);
  note('started');
  process.once('beforeExit', () => note('finished'));
}

function script() {
  try {
    return realpathSync(process.argv[1]);
  } catch {
    return '';
  }
}

/** Any script may be a test file of uvu's, which makes this global as it loads. */
function awaitUvu() {
  // By then a loader such as esm may have replaced `require`.
  const report = require('./uvu-reporter.cjs');
  const set = (value) => {
    Object.defineProperty(globalThis, 'UVU_QUEUE', { value, writable: true });
    unhook();
    report();
  };
  Object.defineProperty(globalThis, 'UVU_QUEUE', { configurable: true, set });
}

/** A toolkit may start Jest as a library, with arguments of its own making. */
function awaitJest(flags) {
  const Module = require('node:module');
  const load = Module._load;
  Module._load = function (request, ...rest) {
    const loaded = load.call(this, request, ...rest);
    if (request !== 'jest' || typeof loaded.run !== 'function') return loaded;
    const run = (args = process.argv.slice(2), ...more) => {
      unhook();
      return loaded.run([...args, ...flags], ...more);
    };
    return Object.defineProperty({ ...loaded, run }, '__esModule', { value: loaded.__esModule });
  };
}

/** Yarn gives its scripts a `node` of its own, past the shim, so one that sets NODE_OPTIONS afresh would drop the hook. */
function followYarn() {
  const { prototype } = require('node:child_process').ChildProcess;
  const { spawn } = prototype;
  const hook = process.env.ASSAY_NODE_OPTIONS;
  const mended = (pair) => {
    if (pair.startsWith('PATH=')) return `PATH=/assay/bin:${pair.slice('PATH='.length).replace('/assay/bin:', '')}`;
    return pair.startsWith('NODE_OPTIONS=') && !pair.includes(hook) ? `${pair} ${hook}` : pair;
  };
  prototype.spawn = function (options) {
    return spawn.call(this, { ...options, envPairs: options.envPairs.map(mended) });
  };
}

const runner = require('node:worker_threads').isMainThread && process.env.ASSAY_RUNNER;
const [program, ...flags] = RUNNERS[runner] ?? [];
if (runner === 'node' && (process.env.NODE_TEST_CONTEXT || process.env.ASSAY_LONE_FILE)) enterTestFile();
if (runner && /\/yarn[\w.-]*\.c?js$/.test(script())) followYarn();
if (runner === 'uvu') awaitUvu();
if (program?.test(script())) {
  unhook();
  if (runner === 'ava') require('./ava-reporter.cjs');
  const { length } = process.argv;
  process.argv.push(...flags);
  // Jest and Mocha read them as they load. Tests that then share the process may parse its arguments too.
  process.nextTick(() => process.mainModule?.loaded && process.argv.splice(length, flags.length));
} else if (runner === 'jest') awaitJest(flags);
