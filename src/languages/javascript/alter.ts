import type { TestBody, TestFile } from '../shared/alter-plan.ts';
import { ancestorsOf, applyRewrites, isWithin, partsOf, type Rewrite, rewriting } from '../shared/rewrite.ts';
import type { Salt } from '../shared/salt.ts';
import type { SyntaxNode } from '../syntax.ts';
import { assertionsIn } from './assertions.ts';
import { argumentsOf, chainOf, type Declaration, declarationIn, FUNCTIONS, runsSuite } from './calls.ts';
import { assertsSoftly, softAssertionIn, softBody } from './soft.ts';
import { expectationsIn, expectationWatcher } from './supertest.ts';

const NO_CHECK = '// @ts-nocheck\n';
const CALLBACK_NAME = /^(done|cb|callback|next)$/;
/** Calls beside tests that are known to declare none. */
const HARMLESS_CALL =
  /^(forEach|map|use|should|extend|require|\w*[mM]ock\w*|set[A-Z]\w*|timeout|slow|retries|push|log)$/;

export function readJavaScript(root: SyntaxNode, source: string, salt: Salt, grammar: string): TestFile {
  const declarations = root.descendantsOfType('call_expression').flatMap((call) => declarationIn(call) ?? []);
  const byCall = new Map(declarations.map((each) => [each.call.id, each]));
  const around = (node: SyntaxNode) => ancestorsOf(node).flatMap(({ id }) => byCall.get(id) ?? []);
  const tests = declarations.filter(({ kind }) => kind === 'test');
  const parents = new Set(tests.flatMap(({ call }) => around(call)));
  const watcher = new JavaScriptWatcher(salt);
  const expectations = new Set(expectationsIn(root, salt));
  const atEnd = (text: string): Rewrite => ({ start: 0, end: source.length, make: (all) => all + text });

  const isSoft = tests.some(assertsSoftly);
  const bodies = tests.map((test) => ({
    test,
    body: bodyOf(test, around(test.call).reverse(), parents.has(test), watcher),
  }));
  const assertions = isSoft
    ? bodies.flatMap(({ test, body }) => softAssertionIn(test, body, salt) ?? [])
    : [...assertionsIn(root, salt), ...expectations];
  // Deno checks types before it runs anything, and a wrong value may be of a wrong type.
  const pragma =
    grammar !== 'javascript' && !source.startsWith('#!') && /\bDeno\.test\b|@std\//.test(source) ? NO_CHECK : '';

  return {
    tests: bodies.map(({ test, body }) => (isSoft ? softBody(test, body, salt) : body)),
    assertions: assertions.sort((a, b) => a.statement.startIndex - b.statement.startIndex),
    hasUnseenTests: hasUnseenTests(root, around),
    // An altered expectation catches its own failure.
    catching: (assertion) =>
      rewriting(assertion.statement, (inner) => (expectations.has(assertion) ? inner : watcher.catching(inner))),
    preamble() {
      // A runner that checks types would not run the untyped lines. The pragma counts only above all code.
      const first = partsOf(root).find(({ type }) => type !== 'hash_bang_line');
      return [
        atEnd(watcher.declarations() + (expectations.size > 0 ? watcher.forExpectations() : '')),
        ...(grammar !== 'javascript' && first ? [rewriting(first, (code) => NO_CHECK + code)] : []),
      ];
    },
    apply: (rewrites) => pragma + applyRewrites(source, rewrites),
    appendTest(title, probe) {
      const declare = tests.find(({ chain }) => /^(it|test)$/.test(chain[0] ?? ''))?.chain[0];
      const run = root.descendantsOfType('call_expression').some(runsSuite) ? `${declare}.run();\n` : '';
      return declare && `\n;${declare}('${title}', (t) => {\n  ${probe || 'throw new Error()'};\n});\n${run}`;
    },
  };
}

function bodyOf(test: Declaration, outer: Declaration[], hasSubtests: boolean, watcher: JavaScriptWatcher): TestBody {
  const { call, callback, title } = test;
  const body = callback?.childForFieldName('body') ?? call;
  const parameters = callback?.childForFieldName('parameter') ?? callback?.childForFieldName('parameters');
  const done = parameters
    ?.descendantsOfType('identifier')
    .find(({ text }) => CALLBACK_NAME.test(text) && !test.chain.includes('each'))?.text;
  const isRunAsWritten = callback !== undefined && callback.type !== 'generator_function' && !call.hasError;
  return {
    titles: [...outer.filter(({ kind }) => kind !== 'hook').map((each) => each.title), title],
    node: call,
    isAlterable: isRunAsWritten && !hasSubtests && ![...outer, test].some(mayFail) && !/\.todo\(/.test(body.text),
    leadsStraightTo: ({ statement }) =>
      !done &&
      (statement.id === body.id || statement.parent?.id === body.id) &&
      body.descendantsOfType('return_statement').every(({ startIndex }) => startIndex >= statement.startIndex),
    watch(probes) {
      // Such a test counts its assertions, and one more would fail it whatever else happened.
      const first = watcher.start(/\.(plan|assertions)\(/.test(body.text) ? [] : probes);
      const isAsync = callback?.firstChild?.type === 'async';
      return [
        rewriting(body, (code) =>
          done ? watcher.withCallback(first, code, done) : watcher.withResult(first, code, isAsync),
        ),
      ];
    },
  };
}

/** Whether the runner reports this test as fine even when it fails. */
function mayFail({ call, chain }: Declaration): boolean {
  const options = argumentsOf(call).find(({ type }) => type === 'object')?.text ?? '';
  return (
    /\b(fails|failing|todo|expectFailure)\b/.test(`${chain.join(' ')} ${options}`) ||
    /^(it|test)[A-Z]/.test(chain[0] ?? '')
  );
}

function hasUnseenTests(root: SyntaxNode, around: (node: SyntaxNode) => Declaration[]): boolean {
  const local = new Set(
    root.descendantsOfType('function_declaration').map((each) => each.childForFieldName('name')?.text),
  );
  return root.descendantsOfType('call_expression').some((call) => {
    const chain = chainOf(call.childForFieldName('function'));
    if (declarationIn(call) || runsSuite(call) || local.has(chain[0])) return false;
    if (argumentsOf(call).some(({ text }) => /^(t|it|test)$/.test(text))) return true;
    const isStatement = [call.parent, call.parent?.parent].some((each) => each?.type === 'expression_statement');
    if (!isStatement || HARMLESS_CALL.test(chain.at(-1) ?? '') || /^(assert|expect)$/.test(chain[0] ?? ''))
      return false;
    return !around(call).some(
      ({ kind, callback }) =>
        kind !== 'group' && callback && FUNCTIONS.includes(callback.type) && isWithin(call, callback),
    );
  });
}

/** Writes the lines that watch a file's altered assertions. Each assertion keeps a line of its own, as it had. */
class JavaScriptWatcher {
  readonly #held: string;
  readonly #failure: string;
  readonly #finish: string;
  readonly #word: string;
  readonly #salt: Salt;

  constructor(salt: Salt) {
    const { word } = salt;
    this.#salt = salt;
    this.#word = word;
    this.#held = `${word}A`;
    this.#failure = `${word}B`;
    this.#finish = `${word}C`;
  }

  /** Hoisted, so they can stand last and move no line. */
  declarations(): string {
    const thrown = `${this.#failure} || error || new Error('${this.#word}' + '!')`;
    return `\n;var ${this.#held}, ${this.#failure};\nfunction ${this.#finish}(error) { if (!${this.#held}) throw ${thrown}; }\n`;
  }

  forExpectations(): string {
    return expectationWatcher(this.#salt, this.#held, this.#failure);
  }

  catching(statement: string): string {
    return `{ try {\n${statement}\n; ${this.#held} = true; } catch (error) { ${this.#failure} = error; } }`;
  }

  start(probes: string[]): string {
    return [`${this.#failure} = undefined;`, ...probes.map((probe) => this.catching(probe))].join(' ');
  }

  withResult(first: string, body: string, isAsync: boolean): string {
    const [finish, result] = [this.#finish, `${this.#word}D`];
    const run = `try { ${result} = (${isAsync ? 'async ' : ''}() => ${body})(); } catch (error) { return ${finish}(error); }`;
    const settle = `${result} && ${result}.then ? ${result}.then(() => ${finish}(), ${finish}) : ${finish}()`;
    return `{ ${first} let ${result}; ${run} return ${settle}; }`;
  }

  withCallback(first: string, body: string, done: string): string {
    const watched = `(real) => (error) => { try { ${this.#finish}(error); } catch (failure) { return real(failure); } real(); }`;
    return `{ ${first} ${done} = (${watched})(${done}); ${body} }`;
  }
}
