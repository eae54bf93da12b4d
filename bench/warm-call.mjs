// Run in a workspace whose module m0 is live. Prints the median milliseconds of one call, for each way to make it.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { liveModule, openModule } from '../dist/bundle/index.js';

const [ROUNDS, CALLS] = [21, 1000];
const ADDS = `require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { a, b } = JSON.parse(line);
  process.stdout.write(JSON.stringify({ sum: a + b }) + '\\n');
});`;

const child = spawn(process.execPath, ['-e', ADDS]);
const waiting = [];
createInterface({ input: child.stdout }).on('line', (line) => waiting.shift()(JSON.parse(line)));
const [opened, live] = [await openModule('m0'), liveModule('m0')];
const ways = {
  bare: (input) => new Promise((resolve) => waiting.push(resolve) && child.stdin.write(`${JSON.stringify(input)}\n`)),
  openModule: (input) => opened.call('add', input),
  liveModule: (input) => live.call('add', input),
};

const samples = Object.fromEntries(Object.keys(ways).map((name) => [name, []]));
for (let round = 0; round < ROUNDS; round++) {
  for (const [name, call] of Object.entries(ways)) {
    const start = performance.now();
    for (let a = 0; a < CALLS; a++) if ((await call({ a, b: 1 })).sum !== a + 1) throw new Error(`${name} cannot add.`);
    samples[name].push((performance.now() - start) / CALLS);
  }
}
child.stdin.end();
await opened.close();
const median = (all) => all.sort((a, b) => a - b)[ROUNDS >> 1];
console.log(JSON.stringify(Object.fromEntries(Object.entries(samples).map(([name, all]) => [name, median(all)]))));
