import { readFileSync } from 'node:fs';
import { Language, type Node, Parser } from 'web-tree-sitter';
import { assetPath } from '../util/assets.ts';
import { remembered } from '../util/collections.ts';
import { processHooks } from '../util/process-hooks.ts';

/** The name of a grammar that the build ships: `bash`, or one that a record names. */
export type Grammar = string;
export type SyntaxNode = Node;

/** Parses `source` and hands its root to `read`. The nodes are freed afterwards, so return none of them. */
export type Parse = <T>(source: string, read: (root: SyntaxNode) => T) => T;

let runtime: Promise<void> | undefined;
const parsers = new Map<Grammar, Promise<Parse>>();

export function loadGrammar(grammar: Grammar): Promise<Parse> {
  return remembered(parsers, grammar, () => makeParser(grammar));
}

async function makeParser(grammar: Grammar): Promise<Parse> {
  runtime ??= startRuntime();
  await runtime;
  const parser = new Parser().setLanguage(await Language.load(readFileSync(assetPath(`${grammar}.wasm`))));
  return (source, read) => {
    const tree = parser.parse(source);
    if (!tree) throw new Error(`The ${grammar} parser gave no tree.`);
    try {
      return read(tree.rootNode);
    } finally {
      tree.delete();
    }
  };
}

function startRuntime(): Promise<void> {
  processHooks.beforeWasm?.();
  return Parser.init({ locateFile: () => assetPath('web-tree-sitter.wasm') });
}
