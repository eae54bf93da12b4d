import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { getEncoding } from 'js-tiktoken';
import { assay, folder, race, run } from '../measure.mjs';

const SAMPLES = join(import.meta.dirname, '../pipelines');
// What a kernel without warm interpreters starts for each node.
const COLD = {
  python: ['Python', 'python3', '-c', 'import json, sys; print(json.dumps(1 + 1))'],
  js: ['Node', process.execPath, '-e', 'console.log(JSON.stringify(1 + 1))'],
};

function chain(language, length) {
  const step = (_, index) => `$0xV${index + 1}: Int = @std.math.sum ${language} { return $0xV${index} + 1 }`;
  return `@pipeline ::CTX { $0xV0: 0 }\n${Array.from({ length }, step).join('\n')} | ASSERT $0xV${length} == ${length}\n@end`;
}

function map(language, length) {
  return `§ROOT 0xFF {
    §ACT 0xA { ::EXEC<JS> { return [...Array(${length}).keys()] } ::OUT { $0xLIST: Type<List> } }
    §MAP 0xB OVER $0xLIST AS $0xX {
      ::EXEC<${language}> { return $0xX + 1 } ::OUT { $0xOUT: Type<List> } ::VALIDATE { ASSERT $0xOUT[-1] == ${length} }
    }
  }`;
}

const pipeline = (source) => () => ({ command: assay('pipeline', 'run', 'p'), cwd: folder({ p: source }) });

async function besideProcesses(language, length, atMost, rounds) {
  const [name, ...command] = COLD[language];
  const loop = ['sh', '-c', `for _ in $(seq ${length}); do "$@" || exit; done`, 'sh', ...command];
  const times = await race({ ours: pipeline(chain(language, length)), theirs: () => ({ command: loop }) }, rounds);
  return { work: `chain of ${length} ${language} nodes`, peer: `starting ${name} ${length} times`, ...times, atMost };
}

async function besideLangGraph(length, rounds, atMost) {
  const theirs = () => ({ command: [process.execPath, join(SAMPLES, 'chain.mjs'), `${length}`], cwd: folder() });
  const times = await race({ ours: pipeline(chain('js', length)), theirs }, rounds);
  return { work: `chain of ${length} js nodes`, peer: 'LangGraph JS with SQLite', ...times, atMost };
}

async function besidePool(length) {
  const theirs = () => ({ command: ['python3', join(SAMPLES, 'pool.py'), `${length}`] });
  const times = await race({ ours: pipeline(map('python', length)), theirs }, 1);
  const peer = '`multiprocessing.Pool`, a fresh process for each';
  return { work: `map of ${length} python elements`, peer, ...times, atMost: 0.5 };
}

/** In proportion is ten times as long. Memory is that of the largest process. */
async function besideATenth(shape, language) {
  const times = await race({ ours: pipeline(shape(language, 10_000)), theirs: pipeline(shape(language, 1000)) }, 1);
  return {
    work: `${shape.name} of 10000, ${language}`,
    peer: 'the same, of 1000',
    ...times,
    atMost: 11,
    mbAtMost: 300,
  };
}

function* sizes() {
  const short = readFileSync(join(SAMPLES, 'orders.as'), 'utf8');
  const cwd = folder({ 'orders.as': short });
  const ours = JSON.parse(run(assay('pipeline', 'run', 'orders.as', '--json'), cwd)).ledger.$0xREPORT;
  if (`${ours}\n` !== run([process.execPath, join(SAMPLES, 'orders.mjs')], cwd))
    throw new Error('The samples disagree.');
  const forms = {
    '.as': short,
    '.ae, as expanded': run(assay('pipeline', 'run', 'orders.as', '--expand-only'), cwd),
    'LangGraph JS': readFileSync(join(SAMPLES, 'orders.mjs'), 'utf8'),
  };
  const tokenizer = getEncoding('o200k_base');
  yield '\n| One pipeline of four steps (bench/pipelines/orders.*) | Lines | Tokens (o200k_base) |\n| --- | --- | --- |';
  for (const [name, text] of Object.entries(forms)) {
    yield `| ${name} | ${text.split('\n').filter((line) => line.trim()).length} | ${tokenizer.encode(text).length} |`;
  }
}

export default async function* pipelines({ large }) {
  yield besideProcesses('python', 100, 0.1, 5);
  yield besideProcesses('js', 100, 1 / 8, 11);
  yield besideLangGraph(100, 1);
  yield besideLangGraph(1000, 3, 0.1);
  yield besidePool(large ? 10_000 : 1000);
  if (large) {
    yield besideProcesses('python', 1000, 0.1, 1);
    yield besideProcesses('js', 1000, 1 / 8, 1);
    yield besideATenth(chain, 'js');
    yield besideATenth(map, 'js');
    yield besideATenth(map, 'python');
  }
  yield* sizes();
}
