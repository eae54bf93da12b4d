import { expect, test } from 'vitest';
import { replay } from '../../src/queue/replay.ts';
import { Fleet, WAIT } from '../support/fleet.ts';
import { Rig } from '../support/rig.ts';

const TEXT = 'one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\n';
const [FIRST, LAST] = [TEXT.replace('one', '1'), TEXT.replace('eight', '8')];
const ATTRIBUTES = 'union* merge=union\nlocked -merge\nbinary binary\ndriven merge=mine\nunknown merge=unknown\n';

test('a change is replayed as `git merge` would merge it', async () => {
  const files = ['union', 'locked', 'binary', 'driven', 'unknown'].map((name) => [name, `${TEXT}${name}\n`]);
  const rig = Rig.repo({ '.gitattributes': ATTRIBUTES, 'dir/a': TEXT, ...Object.fromEntries(files) });
  rig.git('config', 'merge.mine.driver', 'cat %B >> %A; echo %P >> %A');
  const { repository } = await rig.project();
  const commitWith = (files) => {
    rig.git('checkout', '-q', '--detach', 'main');
    return rig.commit(files);
  };
  const treeOf = (commit) => rig.git('rev-parse', `${commit}^{tree}`);
  const apart = (name) => [{ [name]: `${FIRST}${name}\n` }, { [name]: `${TEXT}${name}\nmore\n` }];
  const renamed = { dir: null, 'moved/a': TEXT };
  for (const [merges, change, target] of [
    [true, { union: 'ours\n' }, { union: 'theirs\n' }],
    [true, { 'union-new': 'ours\n' }, { 'union-new': 'theirs\n' }],
    [true, { 'dir/a': FIRST }, renamed],
    [true, { dir: null, b: FIRST }, { 'dir/a': LAST }],
    [true, ...apart('driven')],
    [true, ...apart('unknown')],
    [false, ...apart('locked')],
    [false, ...apart('binary')],
    [false, { 'dir/new': 'new\n' }, renamed],
    [false, { dir: null, b: TEXT }, renamed],
    [false, { '.gitattributes': '* merge=union\n', 'dir/a': 'ours\n' }, { 'dir/a': 'theirs\n' }],
  ]) {
    const [changed, onto] = [commitWith(change), commitWith(target)];
    const { tree, conflicts } = await replay(repository, treeOf('main'), treeOf(changed), treeOf(onto), () => false);
    expect([change, conflicts.length === 0]).toEqual([change, merges]);
    if (!merges) continue;
    rig.git('merge', '-q', '--no-edit', changed);
    expect(tree).toBe(treeOf('HEAD'));
  }
  const [plain, sealed] = [commitWith({ a: 'plain' }), commitWith({ '.gitattributes': 'a filter=vault\n' })];
  expect((await replay(repository, treeOf('main'), treeOf(plain), treeOf(sealed), () => false)).conflicts).toEqual([
    'a',
  ]);
});

test('an edit follows a rename with no second lane, and is judged where it comes to lie', async () => {
  const fleet = await Fleet.cheap({ files: { a: TEXT, b: TEXT.toUpperCase() } });
  await fleet.add({ a: `${WAIT}; sed -i s/one/1/ a`, b: `${WAIT}; sed -i s/ONE/1/ b` });
  const wave = fleet.start(['wave']);
  await Promise.all([fleet.waiting('a'), fleet.waiting('b')]);
  fleet.commit({ a: null, c: TEXT, b: null, '.envrc': TEXT.toUpperCase() });
  await Promise.all([fleet.release('a'), fleet.release('b')]);
  await fleet.waiting('b', 2);
  await fleet.ok('task', 'cancel', 'b');
  await wave.done;
  expect([fleet.read('c'), fleet.read('.envrc')]).toEqual([FIRST, TEXT.toUpperCase()]);
  expect((await fleet.task('b')).attempts[0].returned).toMatchObject([{ code: 'protected-path' }]);
});
