// Each entry is [what, the usual size, a function from a size to {command, cwd, env}].
import { assay, repository, run, writeFiles } from '../measure.mjs';
import { json, records, through, times } from './shared.mjs';

const INTEGER = { type: 'integer' };
const object = (properties) => ({ type: 'object', properties, required: Object.keys(properties) });
const ROWS = object({ rows: { type: 'array', items: object({ cents: INTEGER }) } });
const COUNT = object({ n: INTEGER });
const SUM = 'export const of = ({ rows }) => ({ n: rows.reduce((n, row) => n + row.cents, 0) });\n';
const node = (name) => `[[node]]\nname = "${name}"\nmodule = "modules/${name}"\n`;

function moduleOf(name, code, operations, cases, entry = 'run.js') {
  const contract = 'interface = ["interface.json"]\nconformance = ["conformance.json"]\ntoolchain = ["toolchain.json"]';
  const files = {
    'module.toml': `[module]\nname = "${name}"\n[contract]\n${contract}\n[prose]\nfiles = []\n[impl]\nfiles = ["*.{js,ts}"]\n`,
    'interface.json': json({ name, operations }),
    'conformance.json': json({ cases }),
    'toolchain.json': json({ entry }),
    [entry]: code,
  };
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [`modules/${name}/${path}`, text]));
}

const counter = (name, code, entry) =>
  moduleOf(name, code, { of: { in: COUNT, out: COUNT } }, [{ op: 'of', in: { n: 0 }, expect: { n: 0 } }], entry);

export function summing(names, code = SUM) {
  const cases = [{ op: 'of', in: { rows: [{ cents: 2 }] }, expect: { n: 2 } }];
  const modules = names.map((name) => moduleOf(name, code, { of: { in: ROWS, out: COUNT } }, cases));
  return Object.assign({ 'wiring.toml': names.map(node).join('') }, ...modules);
}

export function built(files) {
  const cwd = repository(files);
  run(assay('module', 'build'), cwd);
  return cwd;
}

const building = (files) => ({ command: assay('module', 'build'), cwd: repository(files) });
const SAME = 'export const of = ({ n }) => ({ n });\n';
const alone = (code = SAME, entry = 'run.js') => ({ 'wiring.toml': node('m0'), ...counter('m0', code, entry) });

function differing(many) {
  const cwd = built(summing(['m0']));
  run(assay('module', 'build'), writeFiles(cwd, summing(['m0'], SUM.replace('n + row.cents', 'row.cents + n'))));
  return { command: assay('module', 'differ', 'm0', '--inputs', `${many}`), cwd };
}

function mutating(many) {
  const lines = times(many, (index) => `  if (n > ${index + 1}) n = n - ${index};\n`);
  const cwd = built(alone(`export function of({ n }) {\n${lines.join('')}  return { n };\n}\n`));
  return { command: assay('module', 'strength', 'm0', '--mutants', `${many}`), cwd };
}

function playing(many) {
  const steps = times(5, (index) => ({ node: 'm0', op: 'of', in: { $: `s${index}` }, as: `s${index + 1}` }));
  const scenarios = times(many, (n) => ({ name: `From ${n}`, given: { s0: { n } }, steps, expect: { s5: { n } } }));
  return building({ ...alone(), 'scenarios.json': json({ scenarios }) });
}

function walking(walks) {
  const steps = { count: { node: 'm0', op: 'of', in: {}, must: [{ equal: ['out.n', 'in.n'] }] } };
  const states = { even: { allow: { count: 'odd' } }, odd: { allow: { count: 'even' } } };
  const machines = [{ name: 'Counting', start: 'even', steps, states, walks }];
  return building({ ...alone(), 'scenarios.json': json({ machines }) });
}

function calling(many) {
  const names = times(many, (index) => `m${index}`);
  const code = (callee) =>
    `import { call } from 'assay-kernel/calls';\nexport const of = (n) => call('${callee}.of', n);\n`;
  const calleeOf = (index) => index % 3 > 0 && names[index - 1];
  const edges = names.flatMap((name, index) =>
    calleeOf(index) ? `[[edge]]\nfrom = "${name}"\nto = "${calleeOf(index)}"\ncall = true\n` : [],
  );
  const modules = names.map((name, index) => counter(name, calleeOf(index) ? code(calleeOf(index)) : SAME));
  return building(Object.assign({ 'wiring.toml': [...names.map(node), ...edges].join('') }, ...modules));
}

function inTypeScript(many) {
  const parts = times(many, (index) => [`modules/m0/part${index}.ts`, `export const n${index}: number = ${index};\n`]);
  const imports = times(many, (index) => `export * from './part${index}.ts';\n`);
  return building({ ...alone(imports.join('') + SAME, 'run.ts'), ...Object.fromEntries(parts) });
}

function splitting(many) {
  const names = times(many, (index) => `op${index}`);
  const operations = Object.fromEntries(names.map((op) => [op, { in: COUNT, out: COUNT }]));
  const cases = names.map((op) => ({ op, in: { n: 1 }, expect: { n: 1 } }));
  const thin = names.map((op) => `export const ${op} = (n) => call('right.of', call('left.of', n));\n`);
  const proposal = {
    'modules/m0/run.js': `import { call } from 'assay-kernel/calls';\n${thin.join('')}`,
    ...counter('left', SAME),
    ...counter('right', SAME),
  };
  const script = Object.entries(proposal).map(
    ([path, text]) => `mkdir -p $(dirname ${path}); cat > ${path} <<'END'\n${text}\nEND\n`,
  );
  const policy = `agent = "splitter"\n[agents.splitter]\ncommand = ${JSON.stringify(['sh', '-c', script.join('')])}\n`;
  const parent = moduleOf('m0', names.map((op) => SAME.replace('of', op)).join(''), operations, cases);
  const cwd = built({ 'assay.toml': policy, 'wiring.toml': node('m0'), ...parent });
  return { command: assay('--trust', 'module', 'split', 'm0'), cwd };
}

const programs = new Map();

/** Built once for all the commands that only read it. Each module's output flows to five others. */
function inProgram(command) {
  return (many) => {
    const names = times(many, (index) => `m${index}`);
    const edge = (index, step) => `[[edge]]\nfrom = "m${index}.of"\nto = "m${(index + step + 1) % many}.of"\n`;
    const edges = names.flatMap((_, index) => times(5, (step) => edge(index, step)));
    const wiring = { 'wiring.toml': [...names.map(node), ...edges].join('') };
    if (!programs.has(many))
      programs.set(many, built(Object.assign(wiring, ...names.map((name) => counter(name, SAME)))));
    return { command, cwd: programs.get(many) };
  };
}

function withRows(commandFor) {
  return (many) => {
    const input = { rows: records(many) };
    return { command: commandFor(input), cwd: built({ ...summing(['m0']), 'in.json': JSON.stringify(input) }) };
  };
}

export const moduleFeatures = [
  ['`differ` on N inputs', 200, differing],
  ['`strength` with N mutants', 20, mutating],
  ['`split` of N operations', 1, splitting],
  ['`build` with N scenarios', 50, playing],
  ['`build` with N walks of a machine', 50, walking],
  ['`build` of N modules, in chains of three', 3, calling],
  ['`build` of N TypeScript files', 10, inTypeScript],
  ['`build` of N modules with five edges each, unchanged', 20, inProgram(assay('module', 'build'))],
  ['the same, by MCP', 20, inProgram(through('MCP', 'assay_build_modules'))],
  ['their Atlas, by REST', 20, inProgram(through('REST', '/api/projects/HOME/atlas'))],
  ['their `graph`', 20, inProgram(assay('module', 'graph'))],
  ['their `types`', 20, inProgram(assay('module', 'types'))],
  [
    '`call` with N records',
    10_000,
    withRows(() => ['sh', '-c', '"$@" < in.json', 'sh', ...assay('module', 'call', 'm0.of', '-')]),
  ],
  ['the same, by `liveModule`', 10_000, withRows((input) => through('library', 'm0', input))],
];
