// A wave on a real repository whose suite is slow. It is cloned from MPMATH, a path or an address, or else from its home.
import { importTasks, names, policy } from '../backlogs.mjs';
import { assay, folder, race, run, writeFiles } from '../measure.mjs';

const SOURCE = process.env.MPMATH ?? 'https://github.com/mpmath/mpmath';
/** Release 1.3.0, which needs nothing but pytest. */
const COMMIT = 'b5c04506ef0cd4a1f1213f8389ee21c9c3551582';
const SUITE = '/usr/bin/python3 -B -m pytest -q -p no:cacheprovider';
const TASKS = 12;

// Each task adds a module that builds on the library, and a test of it.
const AGENT = `name=$(sed -n 's/^Add \\(new[0-9]*\\)$/\\1/p')
printf 'from mpmath import sqrt\\n\\ndef %s(x):\\n    return sqrt(x) * 2\\n' $name > mpmath/$name.py
printf 'from mpmath.%s import %s\\n\\ndef test_it():\\n    assert %s(9) == 6\\n' $name $name $name > mpmath/tests/test_$name.py`;

export default async function* () {
  const cwd = folder();
  run(['git', 'clone', '-q', '--no-checkout', SOURCE, '.'], cwd);
  run(['sh', '-c', `git switch -q -C main ${COMMIT} && git remote remove origin`], cwd);
  writeFiles(cwd, { 'assay.toml': policy(`run = "${SUITE}"\nrunner = "pytest"`, AGENT) });
  for (const command of ['init', 'trust']) run(assay(command), cwd);
  run(['sh', '-c', 'git add -A && git commit -q -m Key'], cwd);
  importTasks(cwd, names('Add new', TASKS));
  const contenders = {
    theirs: () => ({ command: ['sh', '-c', SUITE], cwd }),
    ours: () => ({ command: assay('wave'), cwd }),
  };
  const { ours, theirs } = await race(contenders, 1);
  const work = `${TASKS} tasks land on mpmath`;
  yield { work, ours, peer: 'one run of its suite', theirs };
  const loop = { ms: 2 * TASKS * theirs.ms };
  yield { work, ours, peer: `the ${2 * TASKS} runs that a shell loop makes, reckoned`, theirs: loop, atMost: 0.25 };
}
