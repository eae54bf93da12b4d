// Runs JavaScript nodes. worker.ts describes the wire format.
// As `shared`, each node gets a fresh context that holds no object of this realm. Otherwise all calls are one node's.
// Strict, because a stack trace hands out the receiver and the function of any frame that is not.
'use strict';

const { readSync, writeSync } = require('node:fs');
const { constants, createContext, Script } = require('node:vm');

const [REPLIES, REQUESTS] = [3, 4];
const KEPT_OUT = ['WebAssembly', 'Atomics', 'FinalizationRegistry', 'gc'];
// One node's garbage must not count against the next one's memory limit.
const ROOMY_BYTES = 200 * 2 ** 20;
const CONTEXTS_BETWEEN_COLLECTIONS = 200;

/** Compiled again inside each context, so it may name nothing of this file. It gives back only strings. */
function harness(bind, inputs, tag, keptOut) {
  const { parse, stringify } = JSON;
  const state = { __proto__: null, reply: '', printed: '' };
  let advice;
  const revive = (_, part) =>
    typeof part === 'string' && part.startsWith(tag) ? BigInt(part.slice(tag.length)) : part;
  function replace(key, part) {
    if (typeof part === 'bigint') return tag + part;
    if (part === null && this[key] instanceof Date) refuse(key, 'an invalid Date', 'a valid one or null');
    const lost =
      typeof part === 'number'
        ? !Number.isFinite(part) && part
        : /^(Map|Set|Promise)$/.exec(part?.[Symbol.toStringTag]);
    if (lost === false || lost === null) return part;
    if (typeof part === 'number') refuse(key, part, 'a number or null');
    refuse(key, `a ${lost[0]}`, 'its contents');
  }
  function refuse(key, what, fix) {
    advice = `${key === '' ? '' : `It is at ${stringify(key)}. `}Return ${fix} in its place.`;
    throw new TypeError(`The result holds ${what}, which JSON cannot.`);
  }
  const show = (part) => {
    try {
      return typeof part === 'object' && !(part instanceof Error) ? stringify(part) : String(part);
    } catch {
      return Object.prototype.toString.call(part);
    }
  };
  if (keptOut) {
    for (const name of keptOut.split(' ')) globalThis[name] = undefined;
    for (const name of ['log', 'info', 'warn', 'error', 'debug', 'dir', 'table']) {
      console[name] = (...parts) => {
        if (state.printed.length < 2 ** 20) state.printed += `${parts.map(show).join(' ')}\n`;
      };
    }
  }
  state.fail = (error) => {
    const cause = error?.cause?.message ? `: ${error.cause.message}` : '';
    const message = `${error?.message ?? show(error)}${cause}`;
    state.reply = `!${stringify({ type: String(error?.name ?? 'Error'), message, advice, stack: String(error?.stack) })}`;
  };
  state.done = (async () => {
    const values = inputs.includes(tag) ? parse(inputs, revive) : parse(inputs);
    const text = stringify(await bind(...values)(), replace) ?? 'null';
    state.reply = `=${text.includes(tag) ? text.replace(new RegExp(`"${tag}(-?\\d+)"`, 'g'), '$1') : text}`;
  })().catch(state.fail);
  return state;
}

function read(size) {
  const bytes = Buffer.allocUnsafe(size);
  for (let have = 0; have < size; ) have += readSync(REQUESTS, bytes, have, size - have) || process.exit(0);
  return bytes.toString();
}

function write(fd, text) {
  const bytes = Buffer.from(text);
  for (let sent = 0; sent < bytes.length; ) sent += writeSync(fd, bytes, sent);
}

function nextRequest() {
  const [request, inputs] = read(22).trim().split(' ').map(Number).map(read);
  return { ...JSON.parse(request), inputs };
}

function send(reply, printed = '') {
  const marker = Math.random().toString(16).slice(2).padEnd(16, '0').slice(0, 16);
  const reusable = Number(process.memoryUsage.rss() < ROOMY_BYTES);
  write(2, printed + marker);
  write(REPLIES, `${Buffer.byteLength(reply)} ${marker} ${reusable} 0\n${reply}`);
}

let compiled = {};

function compile({ code, names }, options) {
  const source = `(function (${names}) { return async function () {\n${code}\n}})`;
  if (compiled.source !== source) {
    compiled = { source, script: new Script(source, { filename: '<node>', lineOffset: -1, ...options }) };
  }
  return compiled.script;
}

const failure = ({ name, message, stack }) => `!${JSON.stringify({ type: name, message, stack })}`;
const NEVER = failure({ name: 'Error', message: 'It awaits a promise that never settles.' });

function serveShared() {
  const [prelude, drain] = [new Script(`'use strict'; (${harness})`), new Script('')];
  const options = { codeGeneration: { strings: false, wasm: false }, microtaskMode: 'afterEvaluate' };
  for (let count = 1; ; count++) {
    // Made while Assay is busy with the last reply. Around an object, each use of a global would be a slow call.
    const context = createContext(constants?.DONT_CONTEXTIFY ?? Object.create(null), options);
    const start = prelude.runInContext(context);
    const request = nextRequest();
    try {
      const state = start(compile(request).runInContext(context), request.inputs, request.tag, KEPT_OUT.join(' '));
      drain.runInContext(context);
      send(`${state.reply}` || NEVER, `${state.printed}`);
    } catch (error) {
      send(failure(error));
    }
    // V8 counts too little of a context's memory to collect them in time.
    if (count % CONTEXTS_BETWEEN_COLLECTIONS === 0) globalThis.gc();
  }
}

/** A module is looked for from the working folder, and then among the project's packages. Returns a Script's option. */
function provideModules() {
  const [packages] = (process.env.ASSAY_PACKAGES ?? '').split(':');
  delete process.env.ASSAY_PACKAGES;
  const [own, installed] = [process.cwd(), packages || process.cwd()].map((folder) => ({
    require: require('node:module').createRequire(`${folder}/`),
    import: new Script('(name, attributes) => import(name, { with: attributes })', {
      filename: `${folder}/`,
      importModuleDynamically: constants.USE_MAIN_CONTEXT_DEFAULT_LOADER,
    }).runInThisContext(),
  }));
  const holderOf = (name) => {
    try {
      own.require.resolve(name);
    } catch ({ code }) {
      if (code === 'MODULE_NOT_FOUND' && /^[@\w]/.test(name)) return installed;
    }
    return own;
  };
  const resolve = Object.assign((name, options) => holderOf(name).require.resolve(name, options), own.require.resolve);
  globalThis.require = Object.assign((name) => holderOf(name).require(name), own.require, { resolve });
  return { importModuleDynamically: (name, _, attributes) => holderOf(name).import(name, attributes) };
}

async function serveAlone() {
  if (process.env.HTTP_PROXY && process.argv[2] === 'sandboxed') require('./pipeline-proxy.cjs');
  const importer = provideModules();
  const own = new Set(Object.keys(globalThis));
  let end;
  process.on('uncaughtException', (error) => end(failure(error)));
  process.on('beforeExit', () => setImmediate(end, NEVER));
  for (;;) {
    const request = nextRequest();
    Object.assign(process.env, request.env);
    const reply = new Promise((resolve) => {
      end = resolve;
      const state = harness(compile(request, importer).runInThisContext(), request.inputs, request.tag);
      state.done.then(() => resolve(state.reply));
    });
    send(await reply.catch(failure));
    for (const name of Object.keys(globalThis)) if (!own.has(name)) delete globalThis[name];
  }
}

if (process.argv[2] === 'shared') serveShared();
else serveAlone();
