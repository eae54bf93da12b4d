import type { TestBody, TestFile } from '../shared/alter-plan.ts';
import { ancestorsOf, applyRewrites, partsOf, rewriting } from '../shared/rewrite.ts';
import type { Salt } from '../shared/salt.ts';
import type { SyntaxNode } from '../syntax.ts';
import { assertionsIn } from './assertions.ts';
import { FIXTURE } from './outline.ts';

/** Stands for a line break inside a string, so that indenting a block leaves the string alone. No source may hold it. */
const STRING_BREAK = '\0';
/** Decorators that are known to run the body and to let its failure through. */
const TRANSPARENT =
  /^@(\w+\.)*(mark\.(?!xfail)\w+|patch(\.\w+)?|skip(If|Unless)?|given|settings|example|freeze_time|staticmethod)\b/;

function withoutStringBreaks(root: SyntaxNode, source: string): string {
  const strings = root.descendantsOfType('string').filter((node) => node.endPosition.row > node.startPosition.row);
  return applyRewrites(
    source,
    strings.map((node) => rewriting(node, (text) => text.replaceAll('\n', STRING_BREAK))),
  );
}

export function readPython(root: SyntaxNode, source: string, salt: Salt): TestFile {
  const watcher = new PythonWatcher(source, salt);
  const functions = root.descendantsOfType('function_definition');
  return {
    tests: functions.flatMap((definition) => testOf(definition, watcher) ?? []),
    assertions: assertionsIn(root, salt),
    hasUnseenTests: root
      .descendantsOfType(['import_from_statement', 'class_definition'])
      .some((node) =>
        /import .*(\*|\b[tT]est(?!Case|Client))|^class Test\w*\((?!(unittest\.)?TestCase\))/s.test(
          node.text.split(':')[0] ?? '',
        ),
      ),
    catching({ statement }) {
      const sharesLine =
        statement.nextNamedSibling?.startPosition.row === statement.endPosition.row &&
        statement.nextNamedSibling.type !== 'comment';
      const indent = watcher.indentOf(statement);
      return indent === undefined || sharesLine
        ? undefined
        : rewriting(statement, (code) => watcher.catching(code, indent));
    },
    preamble() {
      const first = partsOf(root).find(
        (node) => node.type !== 'future_import_statement' && node.firstNamedChild?.type !== 'string',
      );
      return first ? [rewriting(first, (code) => `${watcher.declarations()}\n${code}`)] : [];
    },
    apply: (rewrites) => applyRewrites(withoutStringBreaks(root, source), rewrites).replaceAll(STRING_BREAK, '\n'),
    appendTest: (title) => `\n\ndef ${title}():\n    assert 1 == 2\n`,
  };
}

function testOf(definition: SyntaxNode, watcher: PythonWatcher): TestBody | undefined {
  const nameOf = (node: SyntaxNode) => node.childForFieldName('name')?.text ?? '';
  const body = definition.childForFieldName('body');
  const outer = ancestorsOf(definition);
  const decorators = decoratorsOf(definition);
  const isHelper =
    outer.some(({ type }) => type === 'function_definition') || decorators.some((text) => FIXTURE.test(text));
  if (!body || isHelper || !nameOf(definition).startsWith('test')) return undefined;

  const classes = outer.filter(({ type }) => type === 'class_definition').reverse();
  // A plain TestCase passes a coroutine without running it, and a runner may do the same with a generator.
  const isNeverRun =
    body
      .descendantsOfType('yield')
      .some((node) => ancestorsOf(node, definition).every(({ type }) => type !== 'function_definition')) ||
    (definition.firstChild?.type === 'async' &&
      classes.some((each) => /^\((?!.*Async)/s.test(each.childForFieldName('superclasses')?.text ?? '')));
  const indent = watcher.indentOf(body);
  return {
    titles: [...classes, definition].map((node) => [nameOf(node)]),
    node: definition,
    isAlterable:
      !definition.hasError &&
      !isNeverRun &&
      [...decorators, ...classes.flatMap(decoratorsOf)].every((text) => TRANSPARENT.test(text)),
    leadsStraightTo: ({ statement }) =>
      statement.parent?.id === body.id &&
      body.descendantsOfType('return_statement').every(({ startIndex }) => startIndex > statement.endIndex),
    watch: (probes) => [
      rewriting(body, (code) => {
        if (indent !== undefined) return watcher.watching(code, probes, indent);
        const deeper = (watcher.indentOf(definition) ?? '') + watcher.step;
        return `\n${deeper}${watcher.watching(code, probes, deeper)}`;
      }),
    ],
  };
}

function decoratorsOf(definition: SyntaxNode): string[] {
  return partsOf(definition.parent?.type === 'decorated_definition' ? definition.parent : null).flatMap(
    ({ type, text }) => (type === 'decorator' ? [text] : []),
  );
}

/** Writes the lines that watch a file's altered assertions. Each assertion keeps a line of its own, as it had. */
class PythonWatcher {
  readonly step: string;
  readonly #word: string;
  readonly #held: string;
  readonly #failures: string;

  constructor(
    private readonly source: string,
    { word }: Salt,
  ) {
    this.step = /^\t+(assert|self\.)/m.test(source) ? '\t' : '    ';
    this.#word = word;
    this.#held = `${word}_a`;
    this.#failures = `${word}_b`;
  }

  /** Undefined where something else stands before the node on its line. */
  indentOf({ startIndex }: SyntaxNode): string | undefined {
    const before = this.source.slice(this.source.lastIndexOf('\n', startIndex - 1) + 1, startIndex);
    return before.trim() === '' ? before : undefined;
  }

  declarations(): string {
    return `${this.#held}, ${this.#failures} = [], []`;
  }

  catching(code: string, indent: string): string {
    const lines = [...this.#trying(code, `${this.#failures}.append`), 'else:', `${this.step}${this.#held}.append(1)`];
    return lines.join(`\n${indent}`);
  }

  watching(code: string, probes: string[], indent: string): string {
    const lines = [
      `${this.#failures}[:] = [AssertionError("${this.#word}" + "!")]`,
      ...probes.map((probe) => this.catching(probe, indent)),
      // An assertion's own failure is the one to pass on, rather than whatever followed from it.
      ...this.#trying(code, `len(${this.#failures}) > 1 or ${this.#failures}.append`),
      'finally:',
      `${this.step}if not ${this.#held}: raise ${this.#failures}[-1]`,
    ];
    return lines.join(`\n${indent}`);
  }

  #trying(code: string, keep: string): string[] {
    const deeper = this.step + code.replaceAll('\n', `\n${this.step}`);
    return ['try:', deeper, `except BaseException as ${this.#word}:`, `${this.step}${keep}(${this.#word})`];
  }
}
