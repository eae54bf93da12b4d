import { groupBy } from '../../util/collections.ts';
import type { Passage } from '../shared/item.ts';
import type { Around, Difference, ManifestReader, Weight } from '../shared/manifests/reader.ts';

const TEST_TOOL =
  /(^|\/)(testify|ginkgo|gomega|go-cmp|gotest\.tools|gotestsum|(go-?)?(sql)?mock|goleak|goconvey|quicktest|check\.v1)(\/|$)/;

/** What one line says, and of what. */
interface Entry extends Passage {
  name: string;
  value: string;
}

export const readGoMod: ManifestReader = async (before, after, around) => {
  const changed = changedEntries(directivesIn(before), directivesIn(after));
  const [old, now] = await Promise.all([importersIn(around, 'before'), importersIn(around, 'after')]);
  const isBumped = changed.some(({ name, was, is }) => name.startsWith('require ') && was.length > 0 && is.length > 0);
  return changed.map(({ name, was, is, lines }): Difference => {
    const module = /^require (\S+)$/.exec(name)?.[1];
    const weigh = (): Weight => {
      if (!module || is.length > 1 || TEST_TOOL.test(module) || around.isUsedByChecks(module)) return 'person';
      // A replaced module is not fetched at the version that is required.
      if (directivesIn(after).some((entry) => /^(replace|tool)$/.test(entry.name) && entry.value.includes(module)))
        return 'person';
      const users = old(module);
      if (users.length > 0 && users.every(around.isTest)) return 'person';
      const isPulledIn = isBumped && /\/\/ indirect\b/.test(is[0]?.text ?? '') && now(module).length === 0;
      return was.length > 0 || isPulledIn ? 'installed' : 'person';
    };
    return { name, weight: weigh(), lines };
  });
};

/** It picks no version, so all that can go wrong here is another hash for the same one. */
export const readGoSum: ManifestReader = (before, after) =>
  changedEntries(sumsIn(before), sumsIn(after)).map(({ name, was, is, lines }) => {
    const isFree =
      was.length + is.length === 1 && !(TEST_TOOL.test(name.replace(/ .*/, '')) && !name.endsWith('/go.mod'));
    return { name, weight: isFree ? 'installed' : 'person', lines };
  });

function changedEntries(old: Entry[], now: Entry[]) {
  const [before, after] = [groupBy(old, ({ name }) => name), groupBy(now, ({ name }) => name)];
  const said = (entries: Entry[]) =>
    entries
      .map(({ value }) => value)
      .sort()
      .join('\n');
  const shown = (all: Entry[]) => all[0] && { text: all.map(({ text }) => text).join('\n'), line: all[0].line };
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((name) => {
    const [was, is] = [before.get(name) ?? [], after.get(name) ?? []];
    const lines: Difference['lines'] = () => [shown(was), shown(is)];
    return was.length === is.length && said(was) === said(is) ? [] : [{ name, was, is, lines }];
  });
}

function directivesIn(source: string): Entry[] {
  let block: string[] = [];
  return source.split('\n').flatMap((text, index) => {
    const words = text.replace(/\/\/.*/, '').match(/[()]|[^\s()]+/g) ?? [];
    if (words.length === 0) return [];
    if (words.join() === ')' || (words.length === 2 && words[1] === '(')) {
      block = words.slice(0, -1);
      return [];
    }
    const [verb = '', ...rest] = [...block, ...words];
    const isRequire = verb === 'require' && /^[\w./~-]+ v\d[\w.+-]*$/.test(rest.join(' '));
    return [{ text, line: index + 1, name: isRequire ? `require ${rest[0]}` : verb, value: rest.join(' ') }];
  });
}

function sumsIn(source: string): Entry[] {
  return source.split('\n').flatMap((text, index) => {
    const [module, version, ...hash] = text.trim().split(/\s+/);
    return module ? [{ text, line: index + 1, name: `${module} ${version}`, value: hash.join(' ') }] : [];
  });
}

async function importersIn(around: Around, side: 'before' | 'after'): Promise<(module: string) => string[]> {
  const files = [...(await around.texts(side, /\.go$/))];
  return (module) =>
    files.filter(([, text]) => ['"', '`'].some((quote) => text.includes(quote + module))).map(([path]) => path);
}
