// The import rules. Usage: check-imports.mjs [--lines] [SRC [TRUSTED_BASE]]
// Imports run downward only and in no circle, and rooms on one floor do not import each other. Type imports count.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { parseArgs } from 'node:util';

const FLOORS = [
  ['util'],
  ['languages'],
  ['kernel'],
  ['sandbox'],
  ['rules'],
  ['judge', 'agents'],
  ['tasks', 'modules', 'pipeline'],
  ['judging'],
  ['queue', 'repo'],
  ['github', 'cluster'],
  ['fleet'],
  ['compose.ts'],
  ['door'],
  ['assay.ts'],
  ['server', 'library'],
  ['cli', 'index.ts'],
];
// What an agent's adapter could leak or misuse.
const BARRED = { agents: [join('kernel', 'receipts')] };
// Files that only these may import. An agent that ran any other way would miss the halt, the pauses and the budgets.
const ONLY_FOR = {
  'agents/run.ts': ['agents/lane/work.ts'],
  'agents/lane/work.ts': ['agents/propose.ts', 'tasks/site.ts'],
};
// The faces reach tasks, waves, judging, receipts and events through assay.ts. From behind it they take types and
// constants, and the functions of the few files that only word or parse what they are given, or tend keys and the watchdog.
const FACES = ['cli', 'server'];
const BEHIND_THE_DOOR =
  /^(door|tasks|queue|fleet|github|cluster|judge|kernel\/(receipts|log))\/|^repo\/hooks\/pre-push/;
const BESIDE_THE_DOOR =
  /^(tasks\/(task|input)\.ts|judge\/steps\/reasons|kernel\/receipts\/(key|envelope)|fleet\/watchdog)/;

// The judge, and what it calls to judge modules and pipeline checks. However far their imports are followed, they
// reach no log, key, note, trust record, target or checkout.
const CLOSED = /^(judge\/|modules\/(change|judged)\.ts|pipeline\/as-check\.ts)/;
const LIVE = [
  /^kernel\/(project|identity|registry|target|log\/|git\/refs|policy\/working)/,
  /^kernel\/(receipts\/(?!evidence\.ts)|trust\/(record|sources|trusted))/,
  /^(agents\/|modules\/(ledger\/|workspace|read\/disk)|pipeline\/history)/,
];

const roomOf = (path) => path.split(sep)[0];
const floorOf = (path) => FLOORS.findIndex((rooms) => rooms.includes(roomOf(path)));

function mayImport(from, to) {
  if (to in ONLY_FOR) return ONLY_FOR[to].includes(from);
  if (BARRED[roomOf(from)]?.some((barred) => to.startsWith(barred))) return false;
  return roomOf(from) === roomOf(to) || floorOf(to) < floorOf(from);
}

function waysRoundTheDoor(root, file) {
  if (!FACES.includes(roomOf(file))) return [];
  const calls = /\b(?:import\s*\(|(?:import|export) (?!type )([^;']*) from )\s*'(\.[^']+)'/g;
  return [...readFileSync(join(root, file), 'utf8').matchAll(calls)]
    .filter(([, names = '*']) => /[^\s{},]/.test(names.replace(/\btype \w+|\b[A-Z_]+\b/g, '')))
    .map(([, , specifier]) => join(dirname(file), specifier))
    .filter((target) => BEHIND_THE_DOOR.test(target) && !BESIDE_THE_DOOR.test(target))
    .map((target) => `${file} must reach ${target} through assay.ts`);
}

function importsOf(root, file) {
  const imports = readFileSync(join(root, file), 'utf8').matchAll(/\b(?:from|import)\s*\(?\s*'(\.[^']+\.tsx?)'/g);
  return [...new Set([...imports].map(([, specifier]) => join(dirname(file), specifier)))];
}

function wrongWays(graph, file) {
  if (floorOf(file) < 0) return [`${file} is in no known room`];
  return graph.get(file).flatMap((target) => (mayImport(file, target) ? [] : `${file} may not import ${target}`));
}

/** Each file that these lead to, with the shortest way there. */
function reach(graph, starts, isEnd = () => false) {
  const ways = new Map(starts.map((file) => [file, file]));
  for (const [file, way] of ways) {
    for (const next of (!isEnd(file) && graph.get(file)) || []) if (!ways.has(next)) ways.set(next, `${way} > ${next}`);
  }
  return ways;
}

function circleThrough(graph, file) {
  const way = reach(graph, graph.get(file)).get(file);
  return way ? [`import circle: ${file} > ${way}`] : [];
}

function waysOutOfTheJudge(graph) {
  const isLive = (file) => LIVE.some((pattern) => pattern.test(file));
  const ways = reach(
    graph,
    [...graph.keys()].filter((file) => CLOSED.test(file)),
    isLive,
  );
  return [...ways].flatMap(([file, way]) => (isLive(file) ? `the judge reaches live state: ${way}` : []));
}

/** Each line of the list is a [group], a file, a folder that ends in a slash, or a comment. */
function entriesIn(list) {
  let group;
  return readFileSync(list, 'utf8')
    .split('\n')
    .flatMap((line) => {
      if (line.startsWith('[')) group = line.slice(1, -1);
      return /^[^#[]/.test(line) ? { group, path: line } : [];
    });
}

const covers = ({ path }, file) => (path.endsWith('/') ? file.startsWith(path) : file === path);

function waysOutOfTheBase(graph, entries) {
  const files = [...graph.keys()];
  const isListed = (file) => entries.some((entry) => covers(entry, file));
  const gone = entries.filter((entry) => !files.some((file) => covers(entry, file)));
  const leaks = (file) => graph.get(file).filter((target) => !isListed(target));
  return [
    ...gone.map(({ path }) => `the trusted base lists ${path}, which is not there`),
    ...files
      .filter(isListed)
      .flatMap((file) => leaks(file).map((target) => `${file} imports ${target}, which is outside the trusted base`)),
  ];
}

function printLines(root, files, entries) {
  for (const group of new Set(entries.map((entry) => entry.group))) {
    const own = files.filter((file) => entries.find((entry) => covers(entry, file))?.group === group);
    const lines = own.reduce((sum, file) => sum + readFileSync(join(root, file), 'utf8').split('\n').length - 1, 0);
    console.log(`${group}: ${own.length} files, ${lines} lines`);
  }
}

const { values, positionals } = parseArgs({ options: { lines: { type: 'boolean' } }, allowPositionals: true });
const own = ['src', 'trusted-base.txt'].map((name) => join(import.meta.dirname, '..', name));
const [root, list] = positionals.length > 0 ? positionals : own;
const files = readdirSync(root, { recursive: true }).filter((file) => file.endsWith('.ts'));
const graph = new Map(files.map((file) => [file, importsOf(root, file)]));
const entries = list ? entriesIn(list) : [];
const faults = [
  ...files.flatMap((file) => [
    ...wrongWays(graph, file),
    ...waysRoundTheDoor(root, file),
    ...circleThrough(graph, file),
  ]),
  ...waysOutOfTheJudge(graph),
  ...waysOutOfTheBase(graph, entries),
];
if (values.lines) printLines(root, files, entries);
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
