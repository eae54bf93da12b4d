import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claudeLogins } from '../../src/agents/claude/login.ts';
import { codexLogins } from '../../src/agents/codex/login.ts';
import { openAccount } from '../../src/agents/provider/account.ts';
import { APIS } from '../../src/agents/provider/apis.ts';
import { team } from '../github/team.ts';
import { Fleet } from '../support/fleet.ts';
import { KEY, scriptedModel } from '../support/model.ts';
import { Rig, writeFiles } from '../support/rig.ts';
import { becomeUser } from './lane.ts';

const LATER = 4_000_000_000;
const ELSEWHERE = 'http://127.0.0.1:9/v1';
const jwt = (exp) => `header.${Buffer.from(JSON.stringify({ exp })).toString('base64url')}.${KEY}`;
const chatGpt = (exp) => ({
  '.codex/auth.json': JSON.stringify({ tokens: { access_token: jwt(exp), account_id: 'account-1' } }),
});
const CLAUDE = {
  '.claude/.credentials.json': JSON.stringify({ claudeAiOauth: { accessToken: KEY, expiresAt: LATER * 1000 } }),
};

test.each([
  ['codex', chatGpt(LATER), /OPENAI_API_KEY.*OPENAI_BASE_URL/],
  ['codex', { '.codex/auth.json': JSON.stringify({ OPENAI_API_KEY: KEY }) }, /OPENAI_API_KEY.*OPENAI_BASE_URL/],
  ['claude', CLAUDE, /ANTHROPIC_API_KEY.*claude setup-token/],
])("%s's saved login reaches no server, and the user is told what to set (%#)", async (agent, saved, hint) => {
  const fleet = await Fleet.cheap();
  const model = await scriptedModel();
  writeFiles(fleet.env.HOME, saved);
  Object.assign(fleet.env, model.env(fleet, {}));
  const { error } = await fleet.json('do', 'x', '--agent', agent, '--attempts', '1');
  expect(model.requests).toHaveLength(0);
  expect(error).toMatchObject({ code: 'no-credential', hint: expect.stringMatching(hint) });
});

test('a subscription goes to its issuer, and to no address that a policy gives', () => {
  const rig = new Rig();
  const codex = (settings = {}) => openAccount('codex', APIS.openai, settings, codexLogins);
  const claude = (settings = {}) => openAccount('claude', APIS.anthropic, settings, claudeLogins);
  becomeUser(rig, { OPENAI_BASE_URL: APIS.openai.address });
  writeFiles(rig.env.HOME, { ...CLAUDE, ...chatGpt(1) });
  expect(claude).toThrow('has no credential');
  expect(codex).toThrow('has expired');

  writeFiles(rig.env.HOME, chatGpt(LATER));
  expect(codex().address).toBe('https://chatgpt.com/backend-api/codex');
  expect(codex().credential.read().headers).toEqual({
    authorization: `Bearer ${jwt(LATER)}`,
    'chatgpt-account-id': 'account-1',
  });
  becomeUser(rig, { CLAUDE_CODE_OAUTH_TOKEN: KEY });
  expect(claude().credential.source).toBe('CLAUDE_CODE_OAUTH_TOKEN');
  for (const open of [claude, codex]) expect(open({ base_url: ELSEWHERE }).credential).toBeUndefined();
});

test("github.com's token goes to no other host, not even by way of gh", async () => {
  const { fleet, api } = await team();
  const bin = fleet.folder('bin', { gh: '#!/bin/sh\necho "$GH_TOKEN$GITHUB_TOKEN"\n' });
  chmodSync(join(bin, 'gh'), 0o755);
  const PATH = `${bin}:${fleet.env.PATH}`;
  Object.assign(fleet.env, { GH_TOKEN: KEY, GITHUB_TOKEN: KEY, GH_ENTERPRISE_TOKEN: '', PATH });
  const { error } = await fleet.json('task', 'import', '--issue', '1');
  expect(api.calls).toEqual([]);
  expect(error.hint).toContain('Set GH_ENTERPRISE_TOKEN');
});
