// Runs modules that need nothing but the language, each time in a new realm. realms.ts says why, and sends the requests.
// A realm holds no object of this one. Strict, because a stack trace hands out the function of any frame that is not.
'use strict';

const { posix } = require('node:path');
const { constants, createContext, Script, SourceTextModule } = require('node:vm');
const { answering } = require('./answering.cjs');
const { finite, readLine, writeLine } = require('./lines.cjs');

/** The globals that act alike in every realm and process. Whatever Node or the language adds later is left out. */
const ALIKE =
  /^(globalThis|undefined|NaN|Infinity|Object|Function|Boolean|Symbol|Number|BigInt|Math|String|RegExp|JSON|Promise|Proxy|Reflect|Iterator|(Weak)?(Map|Set)|(\w+\d\d?(Clamped)?)?Array|ArrayBuffer|DataView|(Aggregate|Eval|Range|Reference|Syntax|Type|URI)?Error|parse(Int|Float)|is(NaN|Finite)|(en|de)codeURI(Component)?|(un)?escape|eval|console)$/;
const COMMON_JS = ['require', 'module', 'exports', '__dirname', '__filename'];
const OUTSIDE = [...Object.getOwnPropertyNames(globalThis).filter((name) => !ALIKE.test(name)), ...COMMON_JS];

/** Compiled again inside each realm, so it may name nothing of this file. */
function harness(answering, finite, outside, operations) {
  const realm = { __proto__: null, loaded: undefined, reply: '', hasLeft: false };
  const leave = () => {
    realm.hasLeft = true;
    throw new Error('This needs a process.');
  };
  for (const name of outside) Object.defineProperty(globalThis, name, { get: leave, set: leave });
  Math.random = leave;
  const answer = answering(() => realm.loaded, { operations: JSON.parse(operations) }, finite);
  realm.ask = async (line) => {
    realm.reply = '';
    realm.reply = await answer(line);
  };
  return realm;
}

const prelude = new Script(
  `'use strict'; (operations) => (${harness})(${answering}, ${finite}, ${JSON.stringify(OUTSIDE)}, operations)`,
);

async function load({ files, entry, operations }) {
  const leave = () => {
    realm.hasLeft = true;
    return new Promise(() => {});
  };
  const options = { codeGeneration: { strings: true, wasm: false }, importModuleDynamically: leave };
  const context = createContext(constants?.DONT_CONTEXTIFY ?? Object.create(null), options);
  const realm = prelude.runInContext(context)(JSON.stringify(operations));
  const modules = new Map();
  const moduleAt = (identifier) => {
    const options = { context, identifier, initializeImportMeta: leave, importModuleDynamically: leave };
    // It throws for a file that was not sent.
    if (!modules.has(identifier)) modules.set(identifier, new SourceTextModule(files[identifier], options));
    return modules.get(identifier);
  };
  const root = moduleAt(posix.normalize(entry));
  await root.link((name, { identifier }) => moduleAt(/^\.\.?\//.test(name) ? posix.join(identifier, '..', name) : ''));
  await root.evaluate();
  realm.loaded = root.namespace;
  return realm;
}

const realms = [];

/** Undefined where the module did anything that a realm cannot stand in for. */
async function reply({ id, op, in: { index, ...given } }) {
  if (op === '__load') realms[index] = await load(given);
  const realm = realms[index];
  realm.ask(JSON.stringify({ id, op: op === '__load' ? '__describe' : op, in: given.input }));
  // A realm has no timers, so by then it has done all that it ever will.
  await new Promise(process.nextTick);
  return realm.hasLeft ? undefined : realm.reply;
}

async function serve() {
  for (let line = readLine(0); line; line = readLine(0)) {
    const request = JSON.parse(line);
    const text = await reply(request).catch(() => {});
    writeLine(1, text || JSON.stringify({ id: request.id, error: { code: 'ELEFT' } }));
  }
}

serve();
