import { execFileSync, execSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { checkBaseline } from '../../src/judge/baseline.ts';
import { judgeContext } from '../../src/judging/context.ts';
import { openSandbox } from '../../src/sandbox/open.ts';
import { Rig, ROOT } from '../support/rig.ts';

const TOOLS = join(ROOT, 'test/tools/browser');
const SERVER = `require('node:http').createServer((_, reply) => reply.writeHead(200, { 'content-type': 'text/html' }).end('<button onclick="this.textContent = 1 + 1">Go</button>')).listen(3000);\n`;
const CONFIG = `module.exports = {
  testDir: 'e2e',
  reporter: 'list',
  workers: 1,
  timeout: 0,
  use: { baseURL: 'http://localhost:3000' },
  projects: [{ name: 'desktop', use: { channel: 'chromium' } }],
  webServer: { command: 'node server.js', port: 3000, timeout: 150_000 },
};
`;
const SPEC = `const { expect, test } = require('@playwright/test');

test.describe('the button', () => {
  test('counts', async ({ page }) => {
    await page.goto('/');
    await page.click('button');
    expect(await page.textContent('button')).toBe('2');
  });
  test('is wrong', () => expect(1).toBe(2));
  test.skip('later', () => {});
});
`;

test("Playwright drives the user's own browser, against a server that the tests start", async () => {
  const rig = Rig.repo({
    'package.json': '{ "scripts": { "e2e": "playwright test" } }',
    'playwright.config.js': CONFIG,
    'server.js': SERVER,
    'e2e/button.spec.js': SPEC,
  });
  // No browser can be fetched here, so the system's stands where `playwright install` would put its own.
  const asks = "require('playwright-core').chromium.executablePath()";
  const browser = execFileSync('node', ['-p', asks], { cwd: TOOLS, env: rig.env, encoding: 'utf8' }).trim();
  mkdirSync(dirname(browser), { recursive: true });
  symlinkSync(execSync('command -v chromium', { encoding: 'utf8' }).trim(), browser);
  rig.env.PATH += `:${TOOLS}/node_modules/.bin`;

  expect((await rig.json('init')).checks).toEqual([{ name: 'e2e', run: 'npm run e2e', runner: 'playwright' }]);
  const installed = `NODE_PATH=${TOOLS}/node_modules playwright test`;
  const base = rig.commit({ 'assay.toml': rig.read('assay.toml').replace('npm run e2e', installed) });
  const project = await rig.project();
  expect(
    await checkBaseline(base, judgeContext(project, await openSandbox(project, { sandbox: 'auto' }))),
  ).toMatchObject({
    checks: [{ passed: 1, failed: 1, skipped: 1 }],
    failing: ['e2e/button.spec.js::the button > is wrong > [desktop]'],
  });
});
