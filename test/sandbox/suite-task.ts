import { expect, test } from 'vitest';
import { addFunction, Fleet, script } from '../support/fleet.ts';
import { serve } from './support.ts';

/** The whole loop, through the command: setup behind the proxy, a lane, the judge and a receipt. */
export function taskSuite(kind, settings, identity) {
  test('a task lands, and its receipt names the sandbox', async () => {
    const registry = await serve((_, reply) => reply.end('fetched'));
    const fleet = await Fleet.create({
      top: settings,
      check: 'run = "test $(cat deps/a) = fetched && node --test"\nrunner = "node"',
      more: `[setup]\nrun = "mkdir deps && curl -sf http://${registry} > deps/a"\noutputs = ["deps"]\nhosts = ["${registry}"]`,
      files: { '.gitignore': 'deps\n' },
    });
    Object.assign(fleet.env, kind.env);

    await fleet.ok('do', script(addFunction('double'), 'Add double'));

    expect(fleet.landed()).toEqual(['Add double']);
    const { predicate } = await fleet.json('receipt', 'verify', 'HEAD');
    expect(predicate.sandbox).toMatchObject(identity());
    expect(predicate.checks).toMatchObject([{ passed: 2, failed: 0 }]);
    expect(fleet.lanes()).toEqual([]);
  });
}
