import { readJunit } from '../shared/junit.ts';
import type { ReportEntry } from '../shared/report.ts';
import type { Sources } from '../shared/sources.ts';

const PARAMETERS = /(?<=^[^[]*)(\([\w$.,[\] ]*\)|\{[\w$.,[\] ]*\})(?=$|\[)/;

/** JUnit files, with each test under its method's name, however Surefire or Gradle words it. */
export async function readClassReport(xml: string, sources: Sources): Promise<ReportEntry[]> {
  return (await readJunit(xml, sources)).map((entry) => {
    if (entry.name === undefined) return entry;
    const titles = entry.name.split(' > ');
    const own = (titles.pop() ?? '').replace(PARAMETERS, '');
    const [outer = '', ...inner] = entry.file ? [] : (titles.at(-1)?.split('$') ?? []);
    const file = entry.file || fileDeclaring(outer, sources);
    const classes = file === entry.file ? titles : inner;
    return { ...entry, file, name: [...classes, methodShownAs(own, sources.read(file)) ?? own].join(' > ') };
  });
}

/** Kotlin ties a class neither to a file's name nor to its folder. */
function fileDeclaring(className: string, sources: Sources): string {
  const [, space = '', name] = /^(?:([\w.]+)\.)?(\w+)$/.exec(className) ?? [];
  const declares = (text: string) =>
    (/^package ([\w.]+)/m.exec(text)?.[1] ?? '') === space && new RegExp(`\\bclass ${name}\\b`).test(text);
  return (name && [...sources.paths].find((path) => declares(sources.read(path)))) || '';
}

function methodShownAs(shown: string, source: string): string | undefined {
  const at = source.indexOf(`@DisplayName(${JSON.stringify(shown)})`);
  return at < 0 ? undefined : /\b(?:void|fun) `?([^`(]+)/.exec(source.slice(at + shown.length))?.[1];
}
