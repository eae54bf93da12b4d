import { posix } from 'node:path';
import { anyOf, languageOf, syntaxOf } from '../../languages/languages.ts';
import { flatten, type Item, MOCKS } from '../../languages/shared/item.ts';
import type { ChangeView } from '../view.ts';
import type { Edit } from './compare.ts';

const MODULE = anyOf(({ loading }) => loading?.moduleEnding);

/** A new file touches no old line, yet some runners let it bear on the old tests. */
export function newFileRules(view: ChangeView): (path: string, items: Item[]) => Edit[] {
  const { before, after, isTest } = view;
  const oldTests = [...before.keys()].filter(isTest);
  const placeOf = (path: string) => `${posix.dirname(path)} ${posix.extname(path)}`;
  const oldPlaces = new Set(oldTests.map(placeOf));
  const oldModules = new Map(
    oldTests.filter((path) => after.has(path) && MODULE.test(path)).map((path) => [path.replace(MODULE, ''), path]),
  );

  const objection = (path: string, item: Item): string | undefined => {
    const { compilesTogether, loading } = languageOf(path) ?? {};
    const besideOld = oldPlaces.has(placeOf(path));
    if (!(compilesTogether && besideOld) && !syntaxOf(path)?.sharesProcess?.(view)) return undefined;
    const reach = flatten([item]).find((each) => each.reach && each.reach !== MOCKS)?.reach;
    if (reach) return `adds code that ${reach}`;
    if (item.isHook) return 'adds a hook around old tests';
    return besideOld && posix.basename(path) === loading?.packageFile && item.kind === 'effect'
      ? 'adds code that runs before old tests'
      : undefined;
  };

  return (path, items) => {
    if (oldTests.length === 0) return [];
    const stem = path.replace(MODULE, '');
    const rival = languageOf(path)?.loading?.rivalOf?.(stem, oldModules.get(stem), view);
    if (rival) return [{ titles: [], what: `adds a module that old tests may import in place of ${rival}` }];
    return items.flatMap((item) => {
      const what = objection(path, item);
      return what ? [{ titles: [], what, after: item }] : [];
    });
  };
}
