import { Fleet, put } from '../support/fleet.ts';

export const PROMPT = 'Add discount(cents, percent). A percent above 100 throws a RangeError.';
/** Stands only in the examiner's solution. */
export const MARK = ['only', 'in', 'the', 'solution'].join('-');

const GUARD = "  if (percent > 100) throw new RangeError('percent');\n";
const code = (guard) => ({
  'src/discount.js': `export function discount(cents, percent) {\n${guard}  return Math.round((cents * (100 - percent)) / 100);\n}\n`,
});
export const RIGHT = code(GUARD);
export const HALF_DONE = code('');
export const SOLUTION = code(`  // ${MARK}\n${GUARD}`);

export const testsOf = (path, cases, names = 'discount') => ({
  [path]: `import assert from 'node:assert/strict';\nimport test from 'node:test';\nimport { ${names} } from '../src/discount.js';\n${Object.entries(
    cases,
  )
    .map(([title, body]) => `\ntest('${title}', () => {\n  ${body}\n});\n`)
    .join('')}`,
});
export const QUARTER = { 'takes a quarter off': 'assert.equal(discount(400, 25), 300);' };
export const VISIBLE = testsOf('test/discount.test.js', QUARTER);
export const HIDDEN = testsOf('test/edges.test.js', {
  'rounds to the nearest cent': 'assert.equal(discount(999, 15), 849);',
  'allows all of it': 'assert.equal(discount(500, 100), 0);',
  'refuses more than 100': 'assert.throws(() => discount(500, 101), RangeError);',
});

export const writes = (files) =>
  Object.entries(files)
    .map(([path, text]) => put(path, text))
    .join('; ');

/** An examiner's script. */
export const setsExam = ({ solution = SOLUTION, visible = VISIBLE, hidden = HIDDEN, proof = 'red-green' } = {}) =>
  `${writes({ ...solution, ...visible, ...hidden, '/outbox/exam.json': JSON.stringify({ hidden: Object.keys(hidden), proof }) })}; echo 'The task says so.'`;

/** Prints all that a lane can see, so that its transcript shows it. */
export const LOOK = 'cat; cat test/* src/*; git log -p';

/** A project whose three agents are these scripts. */
export function examined({ worker, examiner = setsExam(), reviewer = 'echo No objection', top = '', ...options }) {
  const agents = Object.entries({ worker, examiner, reviewer }).map(
    ([name, script]) =>
      `[agents.${name}]\ncommand = ${JSON.stringify(['sh', '-c', `test $ASSAY_ROLE = ${name} || exit 9; ${script}`])}`,
  );
  const check = options.check ?? 'run = "node --test"\nrunner = "node"';
  const toml = `agent = "worker"\nexaminer = "examiner"\nreviewer = "reviewer"\n${top}\n[[check]]\nname = "test"\n${check}\n${agents.join('\n')}\n`;
  return Fleet.create({ files: { 'assay.toml': toml, ...options.files } });
}

export const outline = ({ attempts }) =>
  attempts.map(({ verdict, reasons }) => [verdict, ...new Set(reasons.map(({ code }) => code))].join(' '));
