import axe from 'axe-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { launchChromium } from '../support/chromium.mjs';

export const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 360, height: 740 };

/** Gives a function that opens a page. A console error, or a request to any other origin, fails the test. */
export function withBrowser() {
  let browser = null;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());
  return async (url, { expectedErrors = /^$/, viewport = DESKTOP } = {}) => {
    const page = await (await browser.newContext({ viewport, reducedMotion: 'reduce' })).newPage();
    page.setDefaultTimeout(90_000);
    const problems = [];
    const origin = url.startsWith('file:') ? 'file:' : new URL(url).origin;
    page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
    page.on('pageerror', (error) => problems.push(String(error)));
    page.on(
      'request',
      (request) =>
        request
          .url()
          .replace(/^blob:/, '')
          .startsWith(origin) || problems.push(`It asked for ${request.url()}`),
    );
    onTestFinished(async () => {
      await page.context().close();
      expect(problems.filter((problem) => !expectedErrors.test(problem))).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}

export const region = (page, name) => page.getByRole('region', { name, exact: true });
export const press = (scope, name) => scope.getByRole('button', { name }).click();
export const see = (scope, text) => scope.getByText(text).first().waitFor();

/** What must hold of every view: axe-core finds nothing serious, no text became markup, and it fits a phone. */
export async function expectSound(page, { dark = false } = {}) {
  await page.locator('.loading').first().waitFor({ state: 'detached' });
  await page.emulateMedia({ colorScheme: dark ? 'dark' : 'light' });
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ['violations'], preload: false }));
  const serious = violations
    .filter(({ impact }) => ['serious', 'critical'].includes(impact))
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
  expect(serious).toEqual([]);
  expect(await page.evaluate(() => [window.pwned, document.querySelectorAll('.pwned').length])).toEqual([undefined, 0]);
  const before = page.viewportSize();
  await page.setViewportSize(PHONE);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
  await page.setViewportSize(before);
}
