// Serves a JavaScript module's exports as JSON lines. It runs inside the sandbox, and nothing here is trusted.
// It may start many times for a verdict, and as an ES module it would take a quarter longer.
'use strict';

const crypto = require('node:crypto');
const { syncBuiltinESMExports } = require('node:module');
const { pathToFileURL } = require('node:url');
const { answering } = require('./answering.cjs');
const { finite, readLine, writeLine } = require('./lines.cjs');

const { name, entry, operations, impure, now } = JSON.parse(process.argv[2]);
// What the module prints must not be taken for an answer.
Object.defineProperty(process, 'stdout', { get: () => process.stderr });

function fixClock() {
  const RealDate = Date;
  RealDate.now = () => now;
  globalThis.Date = new Proxy(RealDate, {
    construct: (target, args, newTarget) => Reflect.construct(target, args.length > 0 ? args : [now], newTarget),
    apply: () => new RealDate(now).toString(),
  });
  RealDate.prototype.constructor = Date;
  performance.now = () => 0;
  Object.defineProperty(performance, 'timeOrigin', { value: now });
  process.hrtime = Object.assign(() => [0, 0], { bigint: () => 0n });
  process.uptime = () => 0;
}

let state = 0;

function fixRandom() {
  Math.random = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  const fill = (view) => {
    const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
    for (let index = 0; index < bytes.length; index++) bytes[index] = Math.random() * 256;
    return view;
  };
  const answer = (value, callback) => (callback ? void process.nextTick(callback, null, value) : value);
  const digit = (mark) => (mark === 'x' ? (Math.random() * 16) | 0 : (Math.random() * 4) | 8).toString(16);
  const randomUUID = () => 'xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx'.replace(/[xy]/g, digit);
  Object.assign(crypto.webcrypto, { getRandomValues: fill, randomUUID });
  Object.assign(crypto, {
    randomUUID,
    randomFillSync: fill,
    randomBytes: (size, callback) => answer(fill(Buffer.alloc(size)), callback),
    randomInt(...args) {
      const [high, low = 0] = args.filter((arg) => typeof arg === 'number').reverse();
      const callback = args.find((arg) => typeof arg === 'function');
      return answer(low + Math.floor(Math.random() * (high - low)), callback);
    },
  });
}

if (!impure.includes('clock')) fixClock();
if (!impure.includes('random')) fixRandom();
syncBuiltinESMExports();

let loading;

async function load() {
  loading ??= import(pathToFileURL(entry).href);
  const loaded = await loading;
  // The same input gives the same output, whatever was called before.
  state = 1;
  return loaded;
}

/** Between calls it is blocked, so no timer of the module's runs then. */
async function serve() {
  const answer = answering(load, { name, operations }, finite);
  for (let line = readLine(0); line; line = readLine(0)) {
    writeLine(1, await answer(line));
    // A loop of promises alone would let Node's own queue grow for ever.
    await new Promise(process.nextTick);
  }
}

serve();
