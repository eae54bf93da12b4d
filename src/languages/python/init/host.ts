import { spawnSync } from 'node:child_process';
import { isInside } from '../../../util/files.ts';
import { findBubblewrap, findProgram } from '../../../util/programs.ts';

export const INTERPRETERS = ['python3', 'python', '/usr/bin/python3'];
const IS_SATISFIED = `
import json, platform, sys
from importlib.metadata import requires, version
python, requirements, is_base, is_deep = json.load(sys.stdin)
if is_base and sys.prefix != sys.base_prefix: sys.exit(1)
if not python and not requirements: sys.exit()
try: import packaging
except ImportError: from pip._vendor import packaging; sys.modules["packaging"] = packaging
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
seen = set()
def has(lines, extra=""):
    for each in map(Requirement, lines):
        if each.marker and not each.marker.evaluate({"extra": extra}) or str(each) in seen: continue
        seen.add(str(each))
        if not each.specifier.contains(version(each.name), True): return False
        if is_deep and not all(has(requires(each.name) or [], name) for name in ["", *each.extras]): return False
    return True
sys.exit(not (SpecifierSet(python).contains(platform.python_version(), True) and has(requirements)))`;

interface Wanted {
  python: string;
  requirements: string[];
  /** A virtual environment can borrow the packages of a Python only if that is not one itself. */
  isBase?: boolean;
  /** With all that they require in turn, which pip would otherwise fetch. */
  isDeep?: boolean;
}

/** Whether this Python of the user's has all that already. */
export function satisfies(name: string, { python, requirements, isBase, isDeep }: Wanted, root: string): boolean {
  const program = findProgram(name);
  // No sandbox sees an environment inside the checkout, and a container sees none of the user's.
  if (!program || !findBubblewrap() || isInside(program, root)) return false;
  const input = JSON.stringify([python, requirements, isBase ?? false, isDeep ?? false]);
  // Away from the checkout, and deaf to PYTHONPATH, it can import none of the project's code.
  return spawnSync(program, ['-E', '-c', IS_SATISFIED], { cwd: '/', input }).status === 0;
}
