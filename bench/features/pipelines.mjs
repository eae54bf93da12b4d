// Each entry is [what, the usual size, a function from a size to {command, cwd, env}].
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { assay, folder, run } from '../measure.mjs';
import { built, summing } from './modules.mjs';
import { json, records, through, times } from './shared.mjs';

const example = (name) => readFileSync(join(import.meta.dirname, '../../examples/pipelines', name), 'utf8');
const running = (files, ...flags) => ({ command: assay('pipeline', 'run', 'p.ae', ...flags), cwd: folder(files) });

const TOTALS = `@ROOT 0xFF {
  ::CTX { $0xROWS: null }
  @ACT 0xKEEP { ::EXEC<JS> { return $0xROWS.filter((row) => row.cents > 100) } ::OUT { $0xKEPT: Type<Table> } }
  @ACT 0xSUM { ::EXEC<PYTHON> { return sum(row["cents"] for row in $0xKEPT) } ::OUT { $0xSUM: Type<Int> }
    ::VALIDATE { ASSERT len($0xKEPT) <= len($0xROWS) } }
}`;

const mapping = (body, more = '') => `@ROOT 0xFF {
  ::CTX { $0xROWS: null }
  @MAP 0xEACH OVER $0xROWS AS $0xROW { ${body} ${more} ::OUT { $0xALL: Type<List> } }
}`;

function mesh(many) {
  const code = (n) => (n ? `import math\nreturn math.gcd($0xV${n >> 1}, $0xV${Math.max(0, n - 17)})` : 'return 12');
  const node = (n) => `@ACT 0xN${n} { ::EXEC<PYTHON> {\n${code(n)}\n} ::OUT { $0xV${n}: Type<Int> } }`;
  return `@ROOT 0xFF {\n${times(many, node).join('\n')}\n}`;
}

function resuming(many) {
  const again = running({ 'p.ae': mesh(many) }, '--resume');
  run(again.command, again.cwd);
  return again;
}

const onMesh = (verb) => (many) => ({ command: assay('pipeline', verb, 'p.ae'), cwd: folder({ 'p.ae': mesh(many) }) });
const withRows = (source, many) => ({ 'p.ae': source, 'rows.json': json({ ROWS: records(many) }) });
const totals = (face, name) => (many) => ({
  command: through(face, name, { code: TOTALS, inputs: { ROWS: records(many) } }),
  cwd: folder(),
});

function report(many) {
  const rows = times(many, (n) => `Region ${n % 50};${n % 9};${n % 100},50\r\n`);
  const files = { 'p.ae': example('report.ae'), 'sales.csv': `region;units;unit price\r\n${rows.join('')}` };
  return running(files, '--print', 'REPORT');
}

function failing(many) {
  const body = '::EXEC<JS> { if ($0xROW.id % 7 === 0) throw new Error("No."); return $0xROW.cents }';
  const source = mapping(body, '::EACH { $0xONE: Type<Int> ASSERT $0xONE < 9000 } ::FAILED { $0xBAD }');
  return running(withRows(source, many), '--input', 'rows.json');
}

function callingModule(many) {
  const rows = json({ ROWS: records(many).map((row) => ({ rows: [row] })) });
  const cwd = built({ ...summing(['m0']), 'p.ae': mapping('::EXEC<MODULE> { m0.of }'), 'rows.json': rows });
  return { command: assay('pipeline', 'run', 'p.ae', '--input', 'rows.json'), cwd };
}

/** `host` is the stand-in's. */
export function pipelineFeatures(host) {
  const fetching = (many) => ({
    ...running({ 'p.ae': example('fetch.ae') }, '--env', `API_TOKEN@${host}`, '--set', `API=http://${host}/${many}`),
    env: { API_TOKEN: 'made-up-token-for-the-bench' },
  });
  const asking = (many) => {
    const policy = `[model]\nname = "stand-in"\nbase_url = "http://${host}/v1"\n`;
    const files = { 'p.ae': example('triage.ae'), 'in.json': json({ TICKETS: records(many) }), 'assay.toml': policy };
    return { command: assay('--trust', 'pipeline', 'run', 'p.ae', '--input', 'in.json'), cwd: folder(files) };
  };
  return [
    [
      '`--input` of N records',
      5000,
      (many) => running(withRows(TOTALS, many), '--input', 'rows.json', '--print', 'SUM'),
    ],
    ['the same, by `runPipeline`', 5000, totals('library', 'runPipeline')],
    ['the same, by REST', 5000, totals('REST', '/execute')],
    ['the same, by MCP', 5000, totals('MCP', 'aether_execute')],
    ['the CSV report, of N rows', 20_000, report],
    ['the paged fetch, of N pages', 100, fetching],
    ['a model on each of N records', 100, asking],
    ['a module on each of N records', 1000, callingModule],
    ['`::EACH` and `::FAILED` on N records', 500, failing],
    ['`--resume` of N nodes', 200, resuming],
    ['`check` of N nodes', 1000, onMesh('check')],
    ['the same, by REST', 1000, (many) => ({ command: through('REST', '/validate', { code: mesh(many) }) })],
    ['the same, by MCP', 1000, (many) => ({ command: through('MCP', 'aether_validate', { code: mesh(many) }) })],
    ['`fmt` of N nodes', 1000, onMesh('fmt')],
  ];
}
