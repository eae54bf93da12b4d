import { expect, test } from 'vitest';
import { openCourt, policy, RUNNERS, summary } from './support.ts';

const FILE = 'test/app.js';
const app = (status) => ({
  'app.js': `module.exports = (req, res) => res.writeHead(req.method === 'POST' ? ${status} : 200, { A: 'b' }).end();\n`,
});
const tests = (post, get = '') => ({
  [FILE]: `const request = require('${RUNNERS}/supertest');
const app = require('../app.js');
it('posts', function (done) {
  request(app).post('/')${post};
});
it('gets', function (done) {
  request(app).get('/')${get}.expect(200, done);
});\n`,
});

test("a released test of supertest's may be rewritten, and another may gain an expectation", async () => {
  const court = await openCourt({
    'assay.toml': policy(`${RUNNERS}/.bin/mocha`, 'mocha'),
    'package.json': '{}',
    ...app(200),
    ...tests('.expect(200, done)'),
  });
  const released = [{ check: 'test', file: FILE, name: 'posts', occurrence: 1 }];
  const options = { proof: 'unchanged', exam: { released, visible: {}, hidden: {}, tests: [] } };
  const outcome = async (...parts) => summary(await court.judge({ ...app(201), ...tests(...parts) }, options));
  expect(await outcome('.expect(201, done)', ".expect('A', 'b')")).toBe('admitted');
  expect(await outcome('.expect([200, 201], done)')).toBe('needs-approval test-edited');
}, 120_000);
