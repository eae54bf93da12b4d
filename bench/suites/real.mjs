// A wave on a real repository whose suite is slow. It is cloned from NETWORKX, a path or an address, or else from its home.
import { importTasks, names, policy } from '../backlogs.mjs';
import { assay, folder, race, run, writeFiles } from '../measure.mjs';

const SOURCE = process.env.NETWORKX ?? 'https://github.com/networkx/networkx';
/** Release 3.3, which needs nothing but pytest. */
const COMMIT = '7fdddfa2caa8275f7862c46524b803db99ff2cde';
/** It fails in a plain checkout, with or without Assay. */
const LEFT_OUT = 'networkx/algorithms/operators/tests/test_binary.py::test_intersection';
const SUITE = `/usr/bin/python3 -B -m pytest -q -p no:cacheprovider --deselect ${LEFT_OUT} networkx`;
const TASKS = 12;

// Each task adds a module that builds on the library, and a test of it.
const AGENT = `name=$(sed -n 's/^Add \\(new[0-9]*\\)$/\\1/p')
printf 'from networkx import path_graph\\n\\ndef %s(x):\\n    return len(path_graph(x)) * 2\\n' $name > networkx/$name.py
printf 'from networkx.%s import %s\\n\\ndef test_it():\\n    assert %s(9) == 18\\n' $name $name $name > networkx/tests/test_$name.py`;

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
  const work = `${TASKS} tasks land on NetworkX`;
  yield { work, ours, peer: 'one run of its suite', theirs };
  const loop = { ms: 2 * TASKS * theirs.ms };
  yield { work, ours, peer: `the ${2 * TASKS} runs that a shell loop makes, reckoned`, theirs: loop, atMost: 0.25 };
}
