// Whether --cache may keep the result of a node that imports the project's packages. Any doubt counts against it.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { digestOf, sha256 } from '../../kernel/digest.ts';
import { orElse } from '../../util/errors.ts';
import { isPlainJavaScriptModule, isVolatileJavaScript } from '../effects/javascript.ts';
import { isPlainPythonModule } from '../effects/python.ts';

/** A larger package nearly always reads a clock somewhere, and reading it would cost more than the cache saves. */
const MOST_BYTES = 2 ** 21;
const NATIVE = /\.(node|so|wasm)$/;

const RULES = {
  JS: {
    source: /\.[cm]?js$/,
    importsIn: (text: string) =>
      capturesOf(/\b(?:require\(|from|import\(?)\s*['"](?:node:)?((?:@[\w.-]+\/)?\w[\w.-]*)/g, text),
    isPlain: (name: string) => name !== 'fs' && isPlainJavaScriptModule(name),
    isVolatile: (text: string) =>
      isVolatileJavaScript(text) || /\b(process|eval|fetch)\b|\b(require|import)\(\s*[^\s'"]/.test(text),
  },
  PYTHON: {
    source: /\.py$/,
    importsIn: (text: string) =>
      capturesOf(/^[ \t]*(?:from|import)( [\w. ,]+)/gm, text).flatMap((names) =>
        capturesOf(/(?:^|,) *(\w+)/g, names.replace(/ import .*/, '')),
      ),
    isPlain: isPlainPythonModule,
    isVolatile: (text: string) =>
      /random|\b(now|utcnow|today|sample|shuffle|environ|eval|exec|__import__)\b/.test(text),
  },
};

/** The digest of these packages and all that they import. Undefined if one is not in `folders`, or may vary. */
export function digestIfRepeatable(
  language: keyof typeof RULES,
  imports: string[],
  folders: string[],
): string | undefined {
  const { source, importsIn, isPlain, isVolatile } = RULES[language];
  const names = new Set(imports);
  const digests: string[] = [];
  let bytes = 0;
  for (const name of names) {
    // Node's own module wins over a package of its name, and many projects have such a package.
    if (language === 'JS' && isBuiltin(name)) return undefined;
    const path = folders.flatMap((folder) => [join(folder, name), join(folder, `${name}.py`)]).find(existsSync);
    const files = path && orElse(() => filesAt(path));
    if (!files) return undefined;
    for (const [file, size] of files) {
      bytes += size;
      if (bytes > MOST_BYTES || NATIVE.test(file)) return undefined;
      const content = readFileSync(file);
      const text = source.test(file) ? content.toString() : '';
      if (isVolatile(text)) return undefined;
      for (const imported of importsIn(text)) if (!isPlain(imported)) names.add(imported);
      digests.push(`${file} ${sha256(content)}`);
    }
  }
  return digestOf(digests);
}

function capturesOf(pattern: RegExp, text: string): string[] {
  return [...text.matchAll(pattern)].map(([, capture = '']) => capture);
}

function filesAt(path: string): [string, number][] {
  const stat = statSync(path);
  if (!stat.isDirectory()) return stat.isFile() ? [[path, stat.size]] : [];
  return readdirSync(path).flatMap((name) => (name === '__pycache__' ? [] : filesAt(join(path, name))));
}
