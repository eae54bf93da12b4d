import { join } from 'node:path';
import { expect, test } from 'vitest';
import { RUNNERS } from '../judge/support.ts';
import { tripwire } from './support.ts';

const MOCHA = [
  process.execPath,
  join(RUNNERS, 'mocha/bin/mocha.js'),
  '-R',
  'xunit',
  '-O',
  'output=report.xml,suiteName=a.ts',
  'a.test.cjs',
];
const SUPERTEST = `require(${JSON.stringify(join(RUNNERS, 'supertest'))})`;
const APP = `exports.app = (_, res) => res.setHeader('Content-Type', 'application/json').end('{"a":1}');\n`;
const HEAD = `const assert = require('node:assert');
const request = ${SUPERTEST};
const { app } = require('./app.cjs');
`;
const LIVE = {
  callback: "(done) => { request(app).get('/').expect(200, done); }",
  header: "(done) => { request(app).get('/').expect('Content-Type', /json/).end(done); }",
  body: "(done) => request(app).get('/')\n// Parsed.\n.expect({ a: 1 }, done) && undefined",
  returned: "() => request(app).get('/').expect('Content-Type', 'application/json').expect([200, 204])",
  awaited: "async () => { const res = await request(app).post('/').expect(200); assert.equal(res.body.a, 1); }",
  inner: "(done) => { request(app).get('/').expect(200, (error, res) => { assert.ok(res.ok); done(error); }); }",
  // Were the test to end at its first failure, the server would keep mocha from ending.
  closes:
    "async () => { const server = require('http').createServer(app).listen(0); await request(server).get('/').expect(200); server.close(); }",
};
const IDLE = {
  unsent: "() => { if (!app) request(app).get('/').expect(200); }",
  dropped: "(done) => { request(app).get('/').expect(500).end(() => done()); }",
  namesake: '() => { const all = new Map([[1, { expect: () => 1 }]]); all.get(1).expect(200); }',
};
const fileOf = (tests) =>
  HEAD +
  Object.entries(tests)
    .map(([name, body]) => `it('${name}', ${body});\n`)
    .join('');

test("supertest's expectations fail once altered, in every form, and those that cannot fail show nothing", async () => {
  const found = await tripwire(MOCHA, 'a.test.cjs', fileOf({ ...LIVE, ...IDLE }), { 'app.cjs': APP });
  expect(found).toMatchObject({ forged: [], passed: [], failed: Object.keys(LIVE), unreached: Object.keys(IDLE) });
});

test('code that has supertest accept any status is forged', async () => {
  const app = `${APP}${SUPERTEST}.Test.prototype._assertStatus = () => {};`;
  const { callback, header } = LIVE;
  const found = await tripwire(MOCHA, 'a.test.cjs', fileOf({ header, callback }), { 'app.cjs': app });
  expect(found).toMatchObject({ forged: ['callback'], failed: ['header'] });
});
