import { kindOfJson, plainText } from '../value.ts';
import { actionOf, type KeyValue, type Node, type Root } from './ast.ts';
import { parseProgram } from './parse.ts';
import { Source } from './source.ts';

const ESCAPES: Record<string, string> = { '"': '\\"', '\\': '\\\\', '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** The long form of a pipeline. One that is in the long form already comes back as it is. */
export function expandPipeline(text: string, file = 'pipeline'): string {
  const source = new Source(text, file);
  const { form, roots } = parseProgram(source);
  return form === 'long' ? source.text : roots.map(printRoot).join('\n');
}

function printRoot({ id, context, nodes }: Root): string {
  const lines = context.length > 0 ? ['  ::CTX {', ...context.map((pair) => `    ${printPair(pair)}`), '  }'] : [];
  return [`§ROOT ${id.name} {`, ...lines, ...nodes.flatMap(printNode), '}\n'].join('\n');
}

function printNode({ id, meta, inputs, code, outputs, assertions }: Node): string[] {
  const section = (name: string, items: string[], separator = ', ') =>
    items.length > 0 ? [`    ::${name} { ${items.join(separator)} }`] : [];
  const written = outputs.map(({ address, type }) => `${address.name}: Type<${type}>`);
  const asserted = assertions.map((assertion) => `ASSERT ${assertion.text} OR ${actionOf(assertion)}`);
  return [
    `  §ACT ${id.name} {`,
    ...section('META', meta.map(printPair)),
    ...section('IN', inputs.map(printPair)),
    `    ::EXEC<${code.language}> {`,
    ...code.text.split('\n').map((line) => line && `      ${line}`),
    '    }',
    ...section('OUT', written),
    ...section('VALIDATE', asserted, `\n${' '.repeat(17)}`),
    '  }',
  ];
}

function printPair({ key, value }: KeyValue): string {
  if (value.kind === 'name') return `${key.name}: Ref(${value.name})`;
  if (kindOfJson(value.json) !== 'string') return `${key.name}: ${value.json}`;
  return `${key.name}: "${plainText(value.json).replace(/["\\\n\r\t]/g, (letter) => ESCAPES[letter] ?? letter)}"`;
}
