import type { SyntaxNode } from '../../languages/syntax.ts';
import { type Code, isGuest } from '../syntax/ast.ts';
import { renameAddresses } from '../syntax/guest/code.ts';
import { type Analysis, emptyAnalysis, type Point } from './effects.ts';
import { isInertJavaScript, isVolatileJavaScript, readJavaScript } from './javascript.ts';
import { isInertPython, readPython } from './python.ts';
import { readShell } from './shell.ts';

// Addresses are respelt as names of the same length, so that columns hold.
const asPythonName = (name: string) => `_${name.slice(1)}`;
const asShellName = (name: string) => name.slice(1).replace(/^0x/, '_x');

const READERS = {
  PYTHON: { grammar: 'python', isInert: isInertPython, read: readPython, respell: asPythonName },
  JS: { grammar: 'javascript', isInert: isInertJavaScript, read: readJavaScript, respell: () => undefined },
  SHELL: { grammar: 'bash', isInert: () => false, read: readShell, respell: asShellName },
} as const;

let syntax: Promise<typeof import('../../languages/syntax.ts')> | undefined;

/**
 * Infers a body's effects from its syntax tree. Text and module calls have none.
 * Nor has an inert body, which lacks every word that an effect starts from. It is parsed only to `proofread` it.
 */
export async function analyse(code: Code, { proofread = true } = {}): Promise<Analysis> {
  const analysis = emptyAnalysis();
  if (code.language === 'MODEL') analysis.effects.push({ kind: 'model', by: 'MODEL', row: 0, column: 0 });
  if (!isGuest(code.language)) return analysis;
  const { grammar, isInert, read, respell } = READERS[code.language];
  const inert = isInert(code.text);
  analysis.volatile = code.language === 'JS' && isVolatileJavaScript(code.text);
  if (inert && !proofread) return analysis;
  syntax ??= import('../../languages/syntax.ts');
  const parse = await (await syntax).loadGrammar(grammar);
  parse(`${renameAddresses(code, respell)}\n`, (root) => {
    if (!inert) read(root, analysis);
    if (root.hasError) analysis.syntaxError = firstError(root);
  });
  return analysis;
}

function firstError(root: SyntaxNode): Point {
  let node = root;
  const brokenChild = () => node.children.find((child) => child?.hasError);
  for (let inner = brokenChild(); inner; inner = brokenChild()) node = inner;
  return node.startPosition;
}
