// Imports run downward only, and rooms on one floor do not import each other.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';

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
  ['github'],
  ['fleet'],
  ['compose.ts'],
  ['door'],
  ['assay.ts'],
  ['server', 'library'],
  ['cli', 'index.ts'],
];
// What an agent's adapter could leak or misuse.
const BARRED = { agents: [join('kernel', 'receipts')] };
// Files with one importer. An agent that ran any other way would miss the halt, the pauses and the budgets.
const ONLY_FOR = { [join('agents', 'run.ts')]: join('agents', 'propose.ts') };
// The faces reach tasks, waves, judging, receipts and events through assay.ts. From behind it they take types and
// constants, and the functions of the few files that only word or parse what they are given, or tend keys and the watchdog.
const FACES = ['cli', 'server'];
const BEHIND_THE_DOOR = /^(door|tasks|queue|fleet|github|judge|kernel\/(receipts|log))\/|^repo\/hooks\/pre-push/;
const BESIDE_THE_DOOR =
  /^(tasks\/(task|input)\.ts|judge\/steps\/reasons|kernel\/receipts\/(key|envelope)|fleet\/watchdog)/;

const roomOf = (path) => path.split(sep)[0];
const floorOf = (path) => FLOORS.findIndex((rooms) => rooms.includes(roomOf(path)));

function mayImport(from, to) {
  if (to in ONLY_FOR) return from === ONLY_FOR[to];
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

function faultsIn(root, file) {
  if (floorOf(file) < 0) return [`${file} is in no known room`];
  const imports = readFileSync(join(root, file), 'utf8').matchAll(/\b(?:from|import)\s*\(?\s*'(\.[^']+\.tsx?)'/g);
  return [...imports]
    .map(([, specifier]) => join(dirname(file), specifier))
    .filter((target) => !mayImport(file, target))
    .map((target) => `${file} may not import ${target}`);
}

const root = process.argv[2] ?? join(import.meta.dirname, '..', 'src');
const faults = readdirSync(root, { recursive: true })
  .filter((file) => file.endsWith('.ts'))
  .flatMap((file) => [...faultsIn(root, file), ...waysRoundTheDoor(root, file)]);
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
