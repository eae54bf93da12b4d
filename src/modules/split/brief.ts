import type { Reason } from '../../kernel/reason.ts';
import { briefOf, bullets, filesOf, HOW_TO_CALL, rulesFor } from '../fill/brief.ts';
import type { ModuleJob } from '../fill/lane.ts';
import { MODULES_FOLDER, WIRING_FILE } from '../names.ts';

const CHILD = `A child is a folder of these files, and may hold no other:

module.toml
    [module]
    name = "CHILD"
    [contract]
    interface = ["interface.json"]
    conformance = ["conformance.json"]
    [prose]
    files = ["behavior.md"]
    [impl]
    files = ["run.js"]  # or run.ts, or run.py
interface.json
    {"operations": {"OP": {"in": JSON_SCHEMA, "out": JSON_SCHEMA, "errors": ["ECODE"]}}}
conformance.json
    {"cases": [{"name": "…", "op": "OP", "in": …, "expect": …}, {"name": "…", "op": "OP", "in": …, "expectError": "ECODE"}]}
behavior.md, and the implementation

A child that needs the parent's packages gets a copy of their files, listed under \`toolchain\` in [contract].`;

export function splitBrief(job: ModuleJob, refusals: Reason[][]): string {
  const { name, snapshot, program } = job;
  const { mitosis_loc, mitosis_ops } = snapshot.manifest.limits;
  const rules = [
    `Each child is a new folder ${MODULES_FOLDER}/CHILD. These names are taken: ${program.nodes.map((node) => node.name).join(', ')}.`,
    `Each child has at most ${mitosis_loc} lines and ${mitosis_ops} operations, passes its own contract, and is called by the parent.`,
    "Write each child's contract with care, since a person will keep it: exact schemas, and cases for every operation and error.",
    `Rewrite the parent's implementation (${snapshot.manifest.impl.files.join(', ')}) so that it only calls its children. Its other files stay as they are.`,
    `Each child's interface.json has "impure": ${JSON.stringify(snapshot.interface.impure)}, as the parent's does.`,
    HOW_TO_CALL,
    `Assay wires the children, and lets the parent call them. For a child to call a sibling, or a module that the parent calls, add to ${WIRING_FILE}: [[edge]] from = "CHILD", to = "OTHER", call = true.`,
    'The whole must give exactly the outputs and errors that the module gives now, bugs included. Assay compares the two on generated inputs.',
  ];
  const task = `Split the module "${name}", in ${MODULES_FOLDER}/${name}, into two or more child modules and a thin parent that calls them.`;
  return briefOf([task, filesOf(job), bullets(rules), CHILD, `For the parent:\n${bullets(rulesFor(job))}`], refusals);
}
