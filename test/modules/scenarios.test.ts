import { expect, test } from 'vitest';
import { parseScenarios } from '../../src/modules/formats/scenarios.ts';
import { parseWiring } from '../../src/modules/formats/wiring.ts';
import { Schemas } from '../../src/modules/run/validate.ts';
import { explore } from '../../src/modules/scenarios/machine.ts';
import { playStory } from '../../src/modules/scenarios/story.ts';
import { json, object, wiring } from './workspace.ts';

const whole = { type: 'integer', minimum: 0, maximum: 50 };
const account = object({ balance: { type: 'integer' }, isOpen: { type: 'boolean' } });
const operation = (more) => ({ in: object({ account, ...more }), out: account, errors: ['ENO'] });
const bank = {
  operations: { pay: operation({ amount: whole }), take: operation({ amount: whole }), close: operation() },
};
const parse = (text) => parseScenarios({ file: 'scenarios.json', bytes: Buffer.from(text) }, new Map([['bank', bank]]));
const step = (op, more) => ({ node: 'bank', op, in: { account: { $: 'account' }, ...more }, as: 'account' });
const given = { account: { balance: 0, isOpen: true } };
const STORY = { name: 's', given, steps: [step('pay', { amount: 5 }), step('take', { amount: 3 })] };
const TAKES = [step('take', { amount: 1 }), step('take', { amount: 9 })];
const MACHINE = {
  name: 'm',
  given,
  steps: {
    pay: { ...step('pay'), must: [{ atLeast: ['out.balance', 'before.account.balance'] }] },
    take: step('take'),
    close: step('close'),
  },
  start: 'open',
  states: {
    open: { allow: { pay: 'open', take: 'open', close: 'closed' } },
    closed: { invariants: [{ is: ['account.isOpen', false] }] },
  },
  invariants: [{ atLeast: ['account.balance', 0] }],
};

/** A bank in this process. An operation that gives nothing declines. */
function stageOf(faults = {}) {
  const operations = {
    pay: ({ account: { balance, isOpen }, amount }) => isOpen && { isOpen, balance: balance + amount },
    take: ({ account: { balance, isOpen }, amount }) =>
      isOpen && amount <= balance && { isOpen, balance: balance - amount },
    close: ({ account: { balance, isOpen } }) => isOpen && { balance, isOpen: false },
    ...faults,
  };
  const schemas = new Schemas(bank);
  const call = async ({ op }, input) => {
    const out = operations[op](input);
    return out ? { kind: 'out', out } : { kind: 'thrown', code: 'ENO', message: 'No.' };
  };
  return { schemas: () => schemas, call };
}

test.each([
  [{ expect: { account: { balance: 2 }, 'out.isOpen': { $: 'given.account.isOpen' } } }, undefined],
  [{ expect: { 'account.balance': 3 } }, 'account.balance is 2, not 3'],
  [{ must: [{ atMost: ['account.balance', 1] }] }, 'account.balance is 2, and must be at most 1'],
  [{ expect: { balance: 2 } }, undefined],
  [{ given: { ...given, balance: 0 }, expect: { balance: 0 } }, 'out.balance is 2, not 0'],
  [{ expect: { $: 'given.account' } }, 'out.balance is 2, not 0'],
  [{ expect: [{ equal: ['account.balance', 2] }] }, undefined],
  [{ expect: [{ equal: [{ $: 'account.balance' }, 'out'] }] }, 'account.balance is 2, and must equal "out"'],
  [{ steps: TAKES, expectFailure: { code: 'ENO', step: 1 } }, undefined],
  [{ steps: TAKES, expectFailure: { node: 'bank', op: 'take' } }, undefined],
  [{ steps: TAKES, expectFailure: { code: 'ENO', step: 2 } }, 'step 1, bank.take, failed with ENO'],
  [{ expectFailure: 'ENO' }, 'no step failed with ENO'],
  [{ steps: [step('take', { amount: 1 })], expectFailure: 'ENO' }, undefined],
  [{ steps: [step('take', { amount: 1 })], expectFailure: true }, undefined],
  [{ steps: [step('take', { amount: 1 })], expectFailure: 'EOTHER' }, 'step 1, bank.take, failed with ENO'],
  [{ steps: [step('pay', { amount: { $: 'account.nothing' } })] }, 'step 1 needs account.nothing, which is not there'],
])('scenario %j', async (more, what) => {
  const [{ story }] = parse(json({ scenarios: [{ ...STORY, ...more }] }));
  expect((await playStory(story, stageOf()))?.what).toBe(what);
});

test('a state machine is walked, and the walk that fails is shrunk', async () => {
  const [{ machine }] = parse(json({ machines: [MACHINE] }));
  expect(await explore(machine, stageOf())).toBeUndefined();

  const overdraws = {
    take: ({ account: { balance, isOpen }, amount }) => isOpen && balance > 0 && { isOpen, balance: balance - amount },
  };
  const overdrawn = await explore(machine, stageOf(overdraws));
  expect(overdrawn.what).toBe(
    'after the step "take" in the state "open", account.balance is -1, and must be at least 0',
  );
  expect(overdrawn.detail.match(/bank\.\w+|"amount":\d+/g)).toEqual([
    'bank.pay',
    '"amount":1',
    'bank.take',
    '"amount":2',
  ]);
  expect(await explore(machine, stageOf(overdraws))).toEqual(overdrawn);

  const paysClosed = await explore(machine, stageOf({ pay: (input) => input.account }));
  expect([paysClosed.what, paysClosed.detail.split('\n').length]).toEqual([
    'the step "pay" in the state "closed" succeeded, and is not allowed there',
    2,
  ]);
  expect((await explore(machine, stageOf({ close: () => false }))).code).toBe('scenario-never-ran');
});

test.each([
  [{ scenarios: [{ ...STORY, steps: [{ ...step('pay'), node: 'bnak' }] }] }, '"bnak"', 'there is no node "bnak"'],
  [{ scenarios: [{ ...STORY, steps: [step('pya')] }] }, '"pya"', 'there is no operation "pya"'],
  [
    { scenarios: [{ ...STORY, steps: [step('pay', { amount: { $: 'later' } })] }] },
    '"in"',
    'the path "later" starts at none of',
  ],
  [{ scenarios: [{ ...STORY, expect: { acount: 1 } }] }, '"acount"', 'the path "acount"'],
  [{ scenarios: [{ ...STORY, expect: [{ equals: 1 }] }] }, '"expect"', 'a list of comparisons'],
  [{ scenarios: [{ ...STORY, expectFailure: { step: 3 } }] }, '"expectFailure"', 'names no step'],
  [{ scenarios: [{ ...STORY, expects: {} }] }, '"expects"', 'expects'],
  [{ scenarios: [{ ...STORY, steps: [] }] }, '"steps"', 'steps'],
  [{ scenario: [] }, '"scenario"', 'scenario'],
  [{ machines: [{ ...MACHINE, start: 'opne' }] }, '"opne"', 'there is no state "opne"'],
  [{ machines: [{ ...MACHINE, states: { open: { allow: { fly: 'open' } } } }] }, '"fly"', 'there is no step "fly"'],
  [
    { machines: [{ ...MACHINE, states: { ...MACHINE.states, lost: {} } }] },
    '"lost"',
    'no step leads to the state "lost"',
  ],
])('malformed scenario %# is named by file and line', (file, mark, cause) => {
  const line =
    json(file)
      .split('\n')
      .findIndex((text) => text.includes(mark)) + 1;
  const at = expect.objectContaining({ file: 'scenarios.json', line });
  expect(() => parse(json(file))).toThrow(expect.objectContaining({ message: expect.stringContaining(cause), at }));
});

test('a byte-order mark and CRLF read as the clean file does', () => {
  const clean = json({ scenarios: [STORY], machines: [MACHINE] });
  expect(parse(`\ufeff${clean.replaceAll('\n', '\r\n')}`)).toEqual(parse(clean));
});

test('a cycle of calls is named by file and line, and a cycle of flows is allowed', () => {
  const read = (...ends) => {
    const edges = ends.map(([from, to, call]) => `[[edge]]\nfrom = "${from}"\nto = "${to}"\ncall = ${call}\n`);
    return parseWiring(Buffer.from(wiring('a', 'b')['wiring.toml'] + edges.join('')));
  };
  expect(read(['a.x', 'b', true], ['b', 'a', false]).nodes.map(({ calls }) => calls)).toEqual([
    [{ from: 'x', to: 'b' }],
    undefined,
  ]);
  const cycle = {
    code: 'call-cycle',
    message: expect.stringContaining('a -> b -> a'),
    at: { file: 'wiring.toml', line: 12 },
  };
  expect(() => read(['a.x', 'b', true], ['b', 'a.y', true])).toThrow(expect.objectContaining(cycle));
  expect(() => read(['a', 'a', true])).toThrow('a -> a');
});
