import { expect, test } from 'vitest';
import { readGoEvents } from '../../src/languages/go/report.ts';
import { readJunit } from '../../src/languages/shared/junit.ts';
import { Sources } from '../../src/languages/shared/sources.ts';

const sources = new Sources([], () => '');
const shown = (entries) =>
  entries.map(({ name, status, retried }) => (name ? `${status}${retried ? ' again' : ''}` : 'fault')).join();
const one = (attributes = '', inside = '') => `<testcase name="a" ${attributes}>${inside}</testcase>`;
const suite = (inside, attributes = '') => `<testsuite name="s" ${attributes}>${inside}</testsuite>`;

test.each([
  ['passed,fault', suite(`${one()}<error message="teardown"/>`, 'errors="1"')],
  ['passed,fault', `<testsuites><failure/>${suite(one())}</testsuites>`],
  ['passed,fault', suite(one(), 'failures="1"')],
  ['passed,fault', suite(one(), 'status="failed"')],
  ['passed,fault', `<testsuites errors="1">${suite(one(), 'errors="1"')}</testsuites>`],
  ['passed,fault', `<testsuites errors="1">${suite(one(), 'errors="0"')}</testsuites>`],
  ['failed,fault', suite(one('', '<failure/>'), 'failures="2"')],
  ...[
    'status="failed"',
    'status="fail"',
    'status="ERROR"',
    'status="run" result="timeout"',
    'status="odd"',
    'errors="1"',
  ].map((mark) => ['failed', suite(one(mark))]),
  ['failed', suite(one('', '<rerunFailure/>'))],
  ['failed', suite(one('', '<j:failure/>'), 'xmlns:j="urn:j"')],
  ['failed', suite(one('', '<failure/><rerunFailure/>'), 'failures="1" errors="1"')],
  ['passed,failed', suite(one('', one('', '<failure/>')))],
  ['passed again', suite(one('', '<flakyFailure/>'), 'failures="1"')],
  ['passed', suite(one('status="run" result="completed"'), 'failures="0" errors="0"')],
  ['skipped', suite(one('status="run" result="skipped"'))],
  ['skipped', suite(one('status="notrun" result="suppressed"'))],
])('a JUnit report reads as %s: %s', async (expected, xml) => {
  expect(shown(await readJunit(xml, sources))).toBe(expected);
});

test("Go's second run of a test is a retry only if its package then passes", () => {
  const read = (...events) => {
    const lines = events.map((event) => {
      const [Action, Test] = event.split(' ');
      return JSON.stringify({ Action, Test, Package: 'p' });
    });
    return shown(readGoEvents(lines.join('\n'), sources));
  };
  expect(read('run TestA', 'fail TestA', 'fail', 'run TestA', 'pass TestA', 'pass')).toBe('passed again');
  expect(read('run TestA', 'fail TestA', 'run TestA', 'pass TestA', 'fail')).toBe('failed');
  expect(read('run TestA', 'pass TestA', 'run TestA', 'pass TestA', 'pass')).toBe('passed');
});
