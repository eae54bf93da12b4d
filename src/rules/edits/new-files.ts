import { posix } from 'node:path';
import { MOCKS } from '../../languages/javascript/outline.ts';
import { flatten, type Item } from '../../languages/shared/item.ts';
import type { ChangeView } from '../view.ts';
import type { Edit } from './compare.ts';

const MODULE = /(?:\/index|\/__init__)?\.(?:[cm]?[jt]sx?|json|py)$/;

/** A new file touches no old line, yet some runners let it bear on the old tests. */
export function newFileRules({ policy, before, after, isTest }: ChangeView): (path: string, items: Item[]) => Edit[] {
  const oldTests = [...before.keys()].filter(isTest);
  const oldFolders = new Set(oldTests.filter((path) => /\.(go|py)$/.test(path)).map((path) => posix.dirname(path)));
  const oldModules = new Map(
    oldTests.filter((path) => after.has(path) && MODULE.test(path)).map((path) => [path.replace(MODULE, ''), path]),
  );
  // The other runners of JavaScript give each file a process or a context of its own.
  const usesMocha = policy.check.some(({ runner, run = '' }) => runner === 'mocha' || /\bmocha\b/.test(run));

  const standsInFor = (path: string): string | undefined => {
    if (!MODULE.test(path)) return undefined;
    const stem = path.replace(MODULE, '');
    const isData = path.endsWith('.json') || /\.(test|spec)$/.test(stem);
    if (!path.endsWith('.py')) return isData ? undefined : oldModules.get(stem);
    if (after.has(`${posix.dirname(stem)}/__init__.py`)) return oldModules.get(stem);
    const name = posix.basename(stem);
    const rivals = [name, `src/${name}`].flatMap((each) => [`${each}.py`, `${each}/__init__.py`]);
    return oldModules.get(stem) ?? rivals.find((rival) => before.has(rival) && after.has(rival) && !isTest(rival));
  };

  const objection = (path: string, item: Item): string | undefined => {
    const besideOld = oldFolders.has(posix.dirname(path));
    const sharesProcess = path.endsWith('.py') || (path.endsWith('.go') ? besideOld : usesMocha);
    if (!sharesProcess) return undefined;
    const reach = flatten([item]).find((each) => each.reach && each.reach !== MOCKS)?.reach;
    if (reach) return `adds code that ${reach}`;
    if (item.isHook) return 'adds a hook around old tests';
    return besideOld && path.endsWith('/__init__.py') && item.kind === 'effect'
      ? 'adds code that runs before old tests'
      : undefined;
  };

  return (path, items) => {
    if (oldTests.length === 0) return [];
    const rival = standsInFor(path);
    if (rival) return [{ titles: [], what: `adds a module that old tests may import in place of ${rival}` }];
    return items.flatMap((item) => {
      const what = objection(path, item);
      return what ? [{ titles: [], what, after: item }] : [];
    });
  };
}
