import { expect, test } from 'vitest';
import { loginFor } from '../../src/sandbox/egress/logins.ts';
import { Fleet, script } from '../support/fleet.ts';
import { startRegistry } from '../support/registry.ts';

test.each([
  ['GET', 'https://packages.test/npm/@our%2flib', 'all'],
  ['HEAD', 'https://packages.test/npm/team/lib', 'team'],
  ['GET', 'https://packages.test/projects/7/@our/lib/-/lib-1.0.0.tgz', 'team'],
  ['PUT', 'https://packages.test/npm/lib', undefined],
  ['GET', 'https://packages.test/npm/-/npm/v1/tokens', undefined],
  ['GET', 'https://packages.test/npm/../user', undefined],
  ['GET', 'https://packages.test/npm/..%2fuser', undefined],
  ['GET', 'https://packages.test/npm-other/lib', undefined],
  ['GET', 'http://packages.test/npm/lib', undefined],
  ['GET', 'https://packages.test.other.test/npm/lib-1.tgz', undefined],
])('%s %s gets the login %s', (method, address, expected) => {
  const logins = [
    { prefix: 'https://packages.test/npm/', authorization: 'all' },
    { prefix: 'https://packages.test/npm/team/', authorization: 'team' },
  ];
  expect(loginFor({ logins }, method, new URL(address))).toBe(expected);
});

test("the variable in a project's .npmrc logs in once it is accepted, and no sandbox sees it or publishes with it", async () => {
  const token = 'a-made-up-registry-token';
  const fleet = await Fleet.cheap({
    run: 'test -e node_modules/answer',
    top: 'examiner = false',
    more: '[setup]\nrun = "npm install --fetch-retries=0"\ninputs = ["package.json"]\noutputs = ["node_modules"]',
  });
  const { url, requests, pages } = await startRegistry(fleet);
  pages.set('/echo', `You are ${token}.`);
  fleet.env.OUR_TOKEN = token;
  fleet.acceptsOwnPolicy = false;
  fleet.commit({
    'package.json': '{"dependencies": {"answer": "1.0.0"}}',
    '.npmrc': `registry=${url}\n${url.replace('https:', '')}:_authToken=\${OUR_TOKEN}\n`,
  });
  expect((await fleet.ok('trust')).stdout).toMatch(/OUR_TOKEN.*\n.*with this variable of yours/);

  const curl = 'curl -s --noproxy "" --proxy $HTTPS_PROXY';
  const look = `{ env; cat ~/.npmrc; ${curl} ${url}echo; ${curl} -X PUT ${url}answer; } | grep -o -e made-up -e 'You are [^.]*' > seen`;
  await fleet.ok('do', '--proof', 'unchanged', script(look));
  expect(fleet.git('show', 'main:seen')).toBe('You are [login]');
  expect(new Set(requests.map(({ method, url, headers }) => `${method} ${url} ${headers.authorization}`))).toEqual(
    new Set([
      ...['/answer', '/answer/-/answer-1.0.0.tgz', '/echo'].map((path) => `GET ${path} Bearer ${token}`),
      'PUT /answer undefined',
    ]),
  );
});
