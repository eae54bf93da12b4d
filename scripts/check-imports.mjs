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
  ['queue', 'repo'],
  ['github'],
  ['fleet'],
  ['compose.ts'],
  ['server', 'index.ts'],
  ['cli'],
];
// What an agent's adapter could leak or misuse.
const BARRED = { agents: [join('kernel', 'receipts')] };
// Files with one importer. An agent that ran any other way would miss the halt, the pauses and the budgets.
const ONLY_FOR = { [join('agents', 'run.ts')]: join('agents', 'propose.ts') };

const roomOf = (path) => path.split(sep)[0];
const floorOf = (path) => FLOORS.findIndex((rooms) => rooms.includes(roomOf(path)));

function mayImport(from, to) {
  if (to in ONLY_FOR) return from === ONLY_FOR[to];
  if (BARRED[roomOf(from)]?.some((barred) => to.startsWith(barred))) return false;
  return roomOf(from) === roomOf(to) || floorOf(to) < floorOf(from);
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
  .flatMap((file) => faultsIn(root, file));
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
