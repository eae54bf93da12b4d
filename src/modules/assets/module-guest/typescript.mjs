// Lets Node import TypeScript, whose types are dropped and not checked. The build bundles this file with sucrase.
import { readFileSync } from 'node:fs';
import { register } from 'node:module';
import { isMainThread } from 'node:worker_threads';

const TYPESCRIPT = /^file:(?!.*\/node_modules\/).*\.m?ts$/;

// Hooks run in a thread of their own, which loads this file again.
if (isMainThread) register(import.meta.url);

/** TypeScript's authors name `./a.ts` as `./a.js` or as `./a`, too. */
export async function resolve(specifier, context, next) {
  const isRelative = specifier.startsWith('.') && TYPESCRIPT.test(context.parentURL);
  const others = isRelative ? [specifier.replace(/(?:\.(m?)js)?$/, '.$1ts'), `${specifier}/index.ts`] : [];
  let failure;
  for (const name of [specifier, ...others]) {
    try {
      return await next(name, context);
    } catch (error) {
      failure ??= error;
    }
  }
  throw failure;
}

export async function load(url, context, next) {
  if (!TYPESCRIPT.test(url)) return next(url, context);
  const { transform } = await import('sucrase');
  const options = { transforms: ['typescript'], disableESTransforms: true, filePath: new URL(url).pathname };
  return { format: 'module', source: transform(readFileSync(new URL(url), 'utf8'), options).code, shortCircuit: true };
}
