import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { blocksIn, runInShell } from '../support/docs.ts';
import { Rig } from '../support/rig.ts';
import { expectSound, press, region, see, withBrowser } from './browser.ts';
import { markup } from './support.ts';

const open = withBrowser();
const fileIn = (rig, name) => pathToFileURL(join(rig.dir, name)).href;

async function drop(page, name, text) {
  const dataTransfer = await page.evaluateHandle(
    ([name, text]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], name));
      return transfer;
    },
    [name, text],
  );
  for (const type of ['dragover', 'drop']) await page.getByRole('main').dispatchEvent(type, { dataTransfer });
}

test("the docs' Lens works from disk, takes a dropped log, and loads one that is served beside it", async () => {
  const rig = new Rig({
    'hello.as': blocksIn('docs/server.md', 'text').find((block) => block.startsWith('@pipeline')),
  });
  const ran = await runInShell(rig, blocksIn('docs/server.md', 'sh')[0]);
  expect(ran.code, ran.stderr).toBe(0);
  const log = rig.read('output.ae.json');
  const page = await open(fileIn(rig, 'hello.html'));
  await see(region(page, 'Details'), '2 completed');

  await page.goto(fileIn(rig, 'index.html'));
  await see(page, 'Drop an output.ae.json here');
  await expectSound(page, { dark: true });
  await drop(page, 'saved-on-windows.json', `\ufeff${log.replaceAll('\n', '\r\n')}`);
  await press(region(page, 'Ledger'), /\$0xTOTAL/);
  expect(await region(page, 'Details').locator('pre').innerText()).toBe('70');
  const refusals = {
    'is not JSON': log.slice(0, 99),
    "is not a run's log": '{"a": 1}',
    'a newer Assay': '{"format": 99}',
  };
  for (const [words, text] of Object.entries(refusals)) {
    await drop(page, `${markup('name')}.json`, text);
    await see(page.getByRole('alert'), words);
  }
  expect(await region(page, 'Nodes').locator('.box').count()).toBe(2);
  await expectSound(page);

  const files = createServer(({ url }, response) => response.end(rig.read(url === '/' ? 'index.html' : url)));
  await once(files.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void files.close());
  await see(await open(`http://127.0.0.1:${files.address().port}/`), JSON.parse(log).sys.execution_id);

  const mine = await rig.assay('pipeline', 'lens', '-o', 'output.ae.json');
  expect([mine.code, rig.read('output.ae.json')]).toEqual([2, log]);
  await rig.ok('pipeline', 'lens', JSON.parse(log).sys.execution_id, '-o', 'index.html');
  expect(rig.read('index.html')).toBe(rig.read('hello.html'));
  expect((await rig.assay('pipeline', 'lens', 'hello.as')).stderr).toContain('hello.as is not JSON');
});

test('a card opens its output, validations and repair, and markup in any of them stays text', async () => {
  const hostile = `</script><!--<script>window.pwned=1</script> $& ${markup('output')}`;
  const fixer = ['sh', '-c', `echo 'return 2  # ${markup('repair')}' > node.py`];
  const rig = new Rig({
    'assay.toml': `[agents.fixer]\ncommand = ${JSON.stringify(fixer)}\n`,
    'run.ae': `§ROOT 0xFF_T {
      §ACT 0xTEXT {
        ::META { _intent: "${markup('intent')}" }
        ::EXEC<PYTHON> { return ["${hostile}", 2 ** 70, 1.0] }
        ::OUT { $0xTEXT: Type<List> }
      }
      §ACT 0xFIXED {
        ::EXEC<PYTHON> { return len($0xTEXT) }
        ::OUT { $0xN: Type<Int> }
        ::VALIDATE { ASSERT $0xN == 2 OR RETRY(1) }
      }
      §ACT 0xBROKEN { ::EXEC<PYTHON> { raise Exception("${markup('error')}") } ::OUT { $0xNONE: Type<Int> } }
      §ACT 0xAFTER { ::EXEC<PYTHON> { return $0xNONE } }
      §ACT 0xHIGH { ::META { _safety: "l4" } ::EXEC<SHELL> { true } }
    }`,
  });
  await rig.assay('pipeline', 'run', 'run.ae', '--agent', 'fixer');
  await rig.ok('pipeline', 'lens');
  const page = await open(fileIn(rig, 'lens.html'));
  const [graph, details] = [region(page, 'Nodes'), region(page, 'Details')];
  for (const word of ['Completed', 'Exec error', 'Skipped', 'Blocked', 'L4 (System-Root)', markup('intent')])
    await see(graph, word);

  await press(graph, /0xTEXT/);
  expect(await details.locator('pre').innerText()).toBe(`[\n  "${hostile}",\n  1180591620717411303424,\n  1.0\n]`);
  await press(details, '0xFIXED');
  for (const text of ['$0xN == 2 OR RETRY(1)', '-return len($0xTEXT)', `+return 2  # ${markup('repair')}`])
    await see(details, text);
  await expectSound(page, { dark: true });
  await page.keyboard.press('Escape');
  await press(details, '0xBROKEN');
  await see(details, markup('error'));
  await expectSound(page);
});

test('of 1,000 nodes only those in view are drawn, and any can be found', async () => {
  const nodes = Array.from(
    { length: 1000 },
    (_, n) => `§ACT 0xN${n} { ::EXEC<JS> { return ${n ? `$0xV${n - 1} + 1` : 0} } ::OUT { $0xV${n}: Type<Int> } }`,
  );
  const rig = new Rig({ 'run.ae': `§ROOT 0xFF_T {\n${nodes.join('\n')}\n}` });
  await rig.ok('pipeline', 'run', 'run.ae');
  await rig.ok('pipeline', 'lens');
  const page = await open(fileIn(rig, 'lens.html'));
  await see(region(page, 'Nodes'), '0xN0');
  expect(await page.locator('.box').count()).toBeLessThan(30);
  await page.getByLabel('Find a node').fill('0xn987');
  await page.keyboard.press('Enter');
  await see(region(page, 'Nodes'), '0xN987');
  expect((await page.locator('.edges .near').getAttribute('d')).match(/M/g)).toHaveLength(2);
  expect(await region(page, 'Details').locator('pre').innerText()).toBe('987');
});

test('maps and handlers are marked, search finds what is shown, and on a phone the page scrolls as one', async () => {
  const plain = Array.from(
    { length: 12 },
    (_, n) => `§ACT 0xN${n} { ::EXEC<JS> { return [1] } ::OUT { $0xV${n}: List } }`,
  );
  const rig = new Rig({
    'run.ae': `§ROOT 0xFF_T {
      §MAP 0xEACH OVER $0xV0 AS $0xX { ::EXEC<JS> { return 1 } ::VALIDATE { ASSERT false OR WARN } }
      §ACT 0xBROKEN { ::EXEC<JS> { throw 1 } }
      §FAIL 0xTELL { ::EXEC<JS> { return 1 } ::VALIDATE { ASSERT false OR WARN } }
      ${plain.join('\n')}
    }`,
  });
  await rig.assay('pipeline', 'run', 'run.ae');
  await rig.ok('pipeline', 'lens');
  expect((await rig.assay('pipeline', 'lens', '-o', rig.dir)).stderr).toContain('is a folder');
  const page = await open(fileIn(rig, 'lens.html'));
  const [nodes, finder] = [region(page, 'Nodes'), page.getByLabel('Find a node')];
  expect(
    await nodes
      .getByRole('button', { name: /0xEACH/ })
      .locator('.role')
      .textContent(),
  ).toBe('map');
  expect(
    await nodes
      .getByRole('button', { name: /0xTELL/ })
      .locator('.role')
      .textContent(),
  ).toBe('handler');
  for (const [text, count] of Object.entries({ 'Exec error': 1, warned: 2, failed: 1, completed: 14, handler: 1 })) {
    await finder.fill(text);
    await see(page, new RegExp(`^${count} found`));
  }

  await finder.fill('');
  await page.setViewportSize({ width: 360, height: 740 });
  await page.locator('.node-list').waitFor();
  await nodes.getByRole('button', { name: /0xBROKEN/ }).hover();
  await page.mouse.wheel(0, 900);
  await page.waitForFunction(() => scrollY > 800);
  await press(nodes, /0xN8/);
  const details = region(nodes, 'Details');
  const [card, below] = [await nodes.getByRole('button', { pressed: true }).boundingBox(), await details.boundingBox()];
  expect([card.y > 0, below.y > card.y, below.y < 740]).toEqual([true, true, true]);
  await expectSound(page);
});
