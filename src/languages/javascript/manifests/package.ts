import { parseJson } from '../../../util/json.ts';
import type { Roles } from '../../shared/manifests/lock.ts';
import {
  type Around,
  changedKeys,
  difference,
  isTable,
  type Keys,
  type ManifestReader,
  tableAt,
  valueAt,
  type Weight,
  weighDependency,
} from '../../shared/manifests/reader.ts';
import { jsonDocument } from './documents.ts';
import { ENTRY, misleads } from './entries.ts';

export const PLAIN =
  /^(version|description|keywords|homepage|bugs|licen[cs]es?|author|contributors|maintainers|funding|repository|engines|files|man|sideEffects)$/;
export const RUNTIME = ['dependencies', 'optionalDependencies', 'peerDependencies'];
/** Runners, assertions, mocks, coverage, and what compiles or lints the tests. */
const TEST_TOOL =
  /^@(babel\/(?!runtime)|swc\/(?!helpers))|^@(vitest|jest|esbuild|sinonjs|playwright|testing-library|istanbuljs|tapjs|biomejs|(typescript-)?eslint)\/|(^|[/-])(vitest|jest|mocha|chai|sinon|jasmine|karma|eslint|prettier)($|-)|^(ava|tape?|uvu|qunit|expect(\.js)?|should|(power-)?assert|supertest|nock|msw|testdouble|proxyquire|fast-check|c8|nyc|istanbul.*|tsx|tsd|ts-node|typescript|vite|esbuild|jsdom|happy-dom|playwright(-core)?|cypress|cross-env|node|npm|pnpm|yarn)$/;

export const readPackage: ManifestReader = async (before, after, around) => {
  const [old, now] = [jsonDocument(before), jsonDocument(after)];
  // Conditions and patterns are tried in the order in which they are written.
  const changed = changedKeys(old.value, now.value, (keys) => keys.length > 1 || /^(ex|im)ports$/.test(keys[0] ?? ''));
  const isMisled = changed.some(([field = '']) => ENTRY.test(field)) && (await misleads(old.value, now.value, around));
  const { isTool } = await rolesIn(around);
  const weigh = (keys: Keys): Weight => {
    const [field = '', name] = keys;
    if (PLAIN.test(field)) return 'plain';
    if (ENTRY.test(field)) return isMisled ? 'person' : 'plain';
    if (!RUNTIME.includes(field)) return 'person';
    const is = valueAt(now.value, ...keys);
    // Only an empty table comes or goes as a whole. npm would also install from a list.
    if (name === undefined)
      return [is ?? {}, old.value[field] ?? {}].every(isTable) && is !== null ? 'plain' : 'person';
    // Setup may pass without installing an optional dependency or a peer.
    if (isTool(name) || (field !== 'dependencies' && is !== undefined)) return 'person';
    return weighDependency(valueAt(old.value, ...keys), is);
  };
  return changed.map((keys) => difference(old, now, keys, weigh(keys)));
};

export async function rolesIn(around: Around): Promise<Roles> {
  const texts = await around.texts('before', /(^|\/)package\.json$/);
  const namesIn = (text: string, field: string) => Object.keys(tableAt(parseJson(text), field));
  const runtime = new Set([...texts.values()].flatMap((text) => RUNTIME.flatMap((field) => namesIn(text, field))));
  const forTests = new Set([...texts.values()].flatMap((text) => namesIn(text, 'devDependencies')));
  return {
    runtime: [...runtime],
    isTool: (name) => forTests.has(name) || TEST_TOOL.test(name) || around.isUsedByChecks(name),
  };
}
