// A failing branch often panics when nothing is wrong, as `err.Error()` does, and a panic ends a whole package's run.
// So each test goes its usual way, and is failed as it ends. Nothing can redefine `==`; what can be redefined is probed.

import { readFileSync } from 'node:fs';
import { assetPath } from '../../util/assets.ts';
import type { TestBody, TestFile } from '../shared/alter-plan.ts';
import { ancestorsOf, applyRewrites, partsOf, type Rewrite, rewriting } from '../shared/rewrite.ts';
import type { Salt } from '../shared/salt.ts';
import type { SyntaxNode } from '../syntax.ts';
import { argumentsOf, calleeOf, checksIn } from './assertions.ts';

const OUTPUT = /^(\/\/|\/\*)\s*(unordered )?output:/i;
const IMPORTS = ['errors', 'flag', 'reflect', 'strings', 'sync', 'testing', 'time', 'unsafe'];

/** A function that is given a test's `t`, and the parameter that holds it. */
interface Scope {
  body: SyntaxNode;
  parameter: SyntaxNode;
  handle: string | undefined;
}

export function readGo(root: SyntaxNode, source: string, salt: Salt): TestFile {
  const { word, offset } = salt;
  const scopes = scopesIn(root);
  const handles = new Set([...scopes.values()].flatMap(({ handle }) => handle ?? []));
  const checks = checksIn(root, handles);
  const watcherAt = (node: SyntaxNode) =>
    ancestorsOf(node).some(({ id }) => scopes.has(id)) ? `${word}_w` : `${word}_watch(nil)`;
  const calls = root.descendantsOfType('call_expression');
  const comparers = { cmp: importedAs(root, 'github.com/google/go-cmp/cmp'), errors: importedAs(root, 'errors') };
  return {
    tests: partsOf(root).flatMap((node) => testOf(node, scopes.has(node.id), word) ?? []),
    assertions: checks.map((statement) => ({ statement, diverts: false })),
    hasUnseenTests: false,
    subtestSeparator: '/',
    catching: () => undefined,
    preamble: () => [
      ...root
        .descendantsOfType('package_clause')
        .map((node) =>
          rewriting(node, [node.text, ...IMPORTS.map((name) => `import ${word}_${name} "${name}"`)].join('; ')),
        ),
      ...[...scopes.values()].flatMap((scope) => watching(scope, word)),
      ...checks.map((node) => rewriting(node, (code) => `${watcherAt(node)}.reach(); ${code}`)),
      ...calls.flatMap((call) => unswayed(call, handles) ?? probing(call, comparers, watcherAt) ?? []),
    ],
    apply(rewrites) {
      const watcher = readFileSync(assetPath('go-watcher.go.txt'), 'utf8');
      return `${applyRewrites(source, rewrites)}\n\n${watcher.replaceAll('WORD', word).replaceAll('OFFSET', `${offset}`)}`;
    },
    appendTest: () => undefined,
  };
}

function importedAs(root: SyntaxNode, path: string): string | undefined {
  const spec = root.descendantsOfType('import_spec').find((each) => each.lastNamedChild?.text.slice(1, -1) === path);
  return spec && (spec.childForFieldName('name')?.text ?? path.replace(/.*\//, ''));
}

/** By the id of the function. */
function scopesIn(root: SyntaxNode): Map<number, Scope> {
  const testing = importedAs(root, 'testing');
  const types = ['*@T', '*@F', '@TB'].map((type) => type.replace('@', testing === '.' ? '' : `${testing}.`));
  const scopes = new Map<number, Scope>();
  for (const node of root.descendantsOfType(['function_declaration', 'method_declaration', 'func_literal'])) {
    const parameters = partsOf(node.childForFieldName('parameters'));
    const parameter = parameters.find(
      ({ type }, index) =>
        type === 'parameter_declaration' &&
        types.includes(parameters[index]?.childForFieldName('type')?.text.replace(/\s/g, '') ?? ''),
    );
    const name = parameter?.childForFieldName('name')?.text;
    const body = node.childForFieldName('body');
    // Parameters have names all or none, so only a lone one can be given a name.
    if (body && parameter && (name || parameters.length === 1))
      scopes.set(node.id, { body, parameter, handle: name === '_' ? undefined : name });
  }
  return scopes;
}

/** The watcher gets a name of its own, since a test may use `t` for something else further in. */
function watching({ body, parameter, handle }: Scope, word: string): Rewrite[] {
  const start = `{ ${word}_w := ${word}_watch(${handle ?? `${word}_t`}); _ = ${word}_w;`;
  const naming = rewriting(parameter, (code) => `${word}_t ${code.replace(/^_\b/, '')}`);
  return [rewriting(body, (code) => start + code.slice(1)), ...(handle ? [] : [naming])];
}

function testOf(node: SyntaxNode, isWatched: boolean, word: string): TestBody | undefined {
  const name = (node.type === 'function_declaration' && node.childForFieldName('name')?.text) || '';
  const outputs = name.startsWith('Example')
    ? node.descendantsOfType('comment').filter(({ text }) => OUTPUT.test(text))
    : [];
  if (outputs.length === 0 && !(isWatched && /^(Test|Fuzz)(?!\p{Ll})/u.test(name))) return undefined;
  return {
    titles: [[name]],
    node,
    isAlterable: !node.parent?.hasError,
    leadsStraightTo: () => false,
    watch: () => outputs.map((comment) => rewriting(comment, (text) => text.replace(OUTPUT, `$& ${word}`))),
  };
}

/** A test that asks whether a subtest failed is told what it was told before, so that the later ones still run. */
function unswayed(call: SyntaxNode, handles: ReadonlySet<string>): Rewrite | undefined {
  const [, handle = '', method] = /^(\w+)\.(Run|Failed)$/.exec(calleeOf(call)) ?? [];
  const isAsked = /^(if_statement|(unary|binary)_expression|expression_list|argument_list)$/.test(
    call.parent?.type ?? '',
  );
  if (!handles.has(handle) || !isAsked || argumentsOf(call).length !== (method === 'Run' ? 2 : 0)) return undefined;
  return rewriting(call, (code) => `(${code} ${method === 'Run' ? '|| true' : '&& false'})`);
}

/** Where the code under test says what is equal, the watcher also asks it about values that cannot be. */
function probing(
  call: SyntaxNode,
  { cmp, errors }: Record<'cmp' | 'errors', string | undefined>,
  watcherAt: (node: SyntaxNode) => string,
): Rewrite | Rewrite[] | undefined {
  const [callee, given] = [calleeOf(call), argumentsOf(call)];
  const [first] = given;
  if (!first) return undefined;
  const through = (method: string) => rewriting(first, (code) => `${watcherAt(call)}.${method}(${code})`);
  if (given.length === 2 && [`${cmp}.Diff`, `${cmp}.Equal`].includes(callee)) return through('compared');
  if (given.length === 2 && callee === `${errors}.Is`) return through('matched');

  const outer = call.parent?.type === 'argument_list' ? call.parent.parent : undefined;
  const mustHold = outer ? /\.Truef?$/.test(calleeOf(outer)) : call.parent?.childForFieldName('operator')?.text === '!';
  // A number may fit the parameter and no other type.
  const isPassable = given.length === 1 && first.type !== 'variadic_argument' && !/^[-^(]*\d|^math\./.test(first.text);
  const list = call.childForFieldName('arguments');
  if (!mustHold || !isPassable || !list || !/\.Equals?$/.test(callee)) return undefined;
  // The method is handed over uncalled, so its receiver is worked out once.
  return [
    rewriting(call, (code) => `(${watcherAt(call)}.equal(${code} == 1)`),
    rewriting(list, (code) => `, ${code.slice(1)}`),
  ];
}
