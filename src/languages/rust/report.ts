// Stable Rust has no report for machines, so this reads what the test harness prints.
import { posix } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod/mini';
import { CUT_SHORT, type ReportEntry } from '../shared/report.ts';
import type { Sources } from '../shared/sources.ts';

const artifact = z.object({ executable: z.string(), target: z.object({ src_path: z.string() }) });
const PROGRAM = /^(?= +(?:Running [^`\n]+\)|Doc-tests \S+)$)/m;
const RESULT = /^test (.+?)(?: - (?:should panic|compile(?: fail)?))? \.\.\. (ok|FAILED|ignored)?/gm;
const countOf = (text: string, line: RegExp) => text.match(line)?.length ?? 0;

export function readCargoOutput(printed: string, sources: Sources): ReportEntry[] {
  const text = stripVTControlCharacters(printed);
  const roots = new Map(
    [...text.matchAll(/^\{"reason":"compiler-artifact".*"executable":".*/gm)]
      .map(([line]) => artifact.parse(JSON.parse(line)))
      .map(({ executable, target }) => [posix.basename(executable), sources.fileAt(target.src_path)]),
  );
  const [build = '', ...programs] = `\n${text}`.split(PROGRAM);
  if (/^error\b/m.test(build) && programs.length === 0) {
    return [
      { file: '', status: 'failed', message: build.slice(build.search(/^error\b/m)).replace(/^\{"reason.*\n/gm, '') },
    ];
  }
  return programs.flatMap((output) => {
    const root = roots.get(/([^/]+)\)\n/.exec(output)?.[1] ?? '') ?? '';
    return entriesOf(output, root, (name) =>
      /^ +Doc/.test(output) ? doctestAt(name, sources) : testAt(name, root, sources),
    );
  });
}

function entriesOf(
  output: string,
  root: string,
  placeOf: (name: string) => { file: string; name: string },
): ReportEntry[] {
  // A program with a harness of its own is one test.
  if (!/^running \d+ tests?$/m.test(output)) {
    const status = /^error: (doc)?test failed/m.test(output) ? 'failed' : 'passed';
    return root || status === 'failed' ? [{ file: root, name: root && 'main', status, message: output }] : [];
  }
  const messages = new Map(
    output
      .split(/^---- /m)
      .slice(1)
      .map((part) => [part.replace(/ stdout ----\n.*/s, ''), part.replace(/^.*\n/, '').replace(/^failures:$.*/ms, '')]),
  );
  // What a test prints may come between its name and its result, so the list at the end has the last word.
  const failed = new Set(
    [...output.matchAll(/^failures:\n((?: {4}.*\n)+)/gm)].flatMap(([, names = '']) => names.trim().split(/\n */)),
  );
  const results = output.replace(/^(failures|successes):$.*?^(?=test result: )/gms, '');
  const isCutShort = countOf(results, /^test result: /gm) < countOf(results, /^running \d+ tests?$/gm);
  const tests = [...results.matchAll(RESULT)].map(([, name = '', word]): ReportEntry => {
    const status =
      word === 'FAILED' || failed.has(name) || (isCutShort && !word)
        ? 'failed'
        : word === 'ignored'
          ? 'skipped'
          : 'passed';
    return { ...placeOf(name), status, message: messages.get(name) };
  });
  const message = `${CUT_SHORT.message}\n${output.slice(-1000)}`;
  return isCutShort ? [...tests, { ...CUT_SHORT, file: root, message }] : tests;
}

function doctestAt(reported: string, sources: Sources) {
  const [path = '', ...name] = reported.split(' - ');
  return { file: sources.fileAt(path), name: name.join(' - ') };
}

/** Follows each `mod name;` from the program's root. What is left of the path lies within the last file. */
function testAt(reported: string, root: string, sources: Sources) {
  const parts = reported.split('::');
  let [file, folder] = [root, posix.dirname(root)];
  for (let part = parts[0] ?? ''; parts.length > 1 && /^\w+$/.test(part); part = parts[0] ?? '') {
    const next = [`${part}.rs`, `${part}/mod.rs`]
      .map((path) => posix.join(folder, path))
      .find((path) => sources.paths.has(path));
    if (!next || sources.read(file).includes(`mod ${part} {`)) break;
    [file, folder] = [next, posix.join(folder, part)];
    parts.shift();
  }
  return { file, name: parts.join(' > ') };
}
