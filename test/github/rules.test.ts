import { expect, test } from 'vitest';
import { addressOf } from '../../src/github/access.ts';
import { checkStateOf } from '../../src/github/checks.ts';
import { complete, replyFaults, requestFaults, route } from './description.ts';

test.each([
  'https://github.com/acme/wid.gets',
  'https://user:secret@GitHub.com/acme/wid.gets.git/',
  'git@github.com:acme/wid.gets.git',
  'github.com:acme/wid.gets',
  'ssh://git@ssh.github.com:443/acme/wid.gets.git',
])('%s is on github.com', (url) => {
  expect(addressOf('origin', url, undefined)).toEqual({
    api: 'https://api.github.com',
    owner: 'acme',
    repo: 'wid.gets',
  });
});

test.each([
  'https://github.com.forge.invalid/acme/widgets',
  'https://github.com@forge.invalid/acme/widgets',
  'git@forge.invalid:github.com/widgets',
  '/srv/github.com/acme/widgets.git',
])('%s has no API until the user names one', (url) => {
  expect(() => addressOf('origin', url, undefined)).toThrow('is not on github.com');
  expect(addressOf('origin', url, 'https://forge.invalid/api/v3/').api).toBe('https://forge.invalid/api/v3');
  expect(() => addressOf('origin', url, 'http://forge.invalid')).toThrow('must start with https://');
});

test.each([
  [{}, {}, 'green'],
  [{}, { required: ['ci'] }, 'pending'],
  [{}, { named: ['ci'] }, 'pending'],
  [{}, { isEarly: true }, 'pending'],
  [{ ci: ['passed'] }, { isEarly: true }, 'green'],
  [{ CI: ['passed'] }, { required: ['ci'] }, 'green'],
  [{ ci: ['passed', 'failed'] }, { required: ['ci'] }, 'failed'],
  [{ ci: ['passed'], other: ['pending'] }, { required: ['ci'] }, 'pending'],
  [{ ci: ['pending'], other: ['failed'] }, {}, 'failed'],
  [{ ci: ['passed'], other: ['failed'] }, { named: ['ci'] }, 'green'],
  [{ ci: ['passed'], other: ['failed'] }, { named: ['ci'], required: ['other'] }, 'failed'],
])('hosted checks %j, expecting %j, are %s', (checks, expectation, state) => {
  const reported = Object.entries({ 'assay/receipt': ['passed'], ...checks }).flatMap(([name, states]) =>
    states.map((state) => ({ name, state })),
  );
  expect(checkStateOf(reported, { required: [], named: [], isEarly: false, ...expectation }).state).toBe(state);
});

test("the stand-in notices what departs from GitHub's description", () => {
  const { operation, path } = route('PUT', '/repos/acme/widgets/pulls/1/merge');
  expect(requestFaults(operation, path, { merge_method: 'squash' })).toEqual([]);
  expect(requestFaults(operation, path, { merge_method: 'ff' })).toHaveLength(1);
  expect(requestFaults(operation, { ...path, pull_number: 'one' }, { head_sha: '' })).toHaveLength(2);
  expect(replyFaults(operation, 200, complete(operation, 200, { merged: true }))).toEqual([]);
  expect(replyFaults(operation, 200, { merged: true })).toHaveLength(1);
  expect(replyFaults(operation, 201, {})).toHaveLength(1);
  expect(route('POST', '/repos/acme/widgets/pulls/1/merge')).toBeUndefined();
});
