// TypeScript declarations from the interfaces. A keyword with no counterpart only leaves a type wider than its schema.

import { readFileSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { remembered } from '../util/collections.ts';
import { AssayError } from '../util/errors.ts';
import { writeAtomically } from '../util/files.ts';
import type { Interface } from './formats/interface.ts';
import { choicesOf, followRef, type Keywords, type Schema, type SchemaType, tupleOf } from './formats/schema.ts';
import { readModules } from './inspect.ts';
import { requireReadable } from './reason.ts';
import type { Workspace } from './workspace.ts';

const HEADER = '// Written by `assay module types`. Edit the interface.json files, and run it again.';

/** `output` is named from the current folder. By default it is modules.d.ts, beside the wiring. */
export async function writeTypes(workspace: Workspace, output?: string): Promise<{ file: string; modules: string[] }> {
  const interfaces = new Map<string, Interface>();
  for await (const [{ name }, reading] of readModules(workspace))
    interfaces.set(name, requireReadable(reading).interface);
  const path = output === undefined ? join(workspace.root, 'modules.d.ts') : resolve(output);
  const [file, old] = [relative('.', path) || '.', statSync(path, { throwIfNoEntry: false })];
  if (old && !(old.isFile() && (old.size === 0 || readFileSync(path).includes(HEADER)))) {
    throw new AssayError('file-exists', `${file} is there already, and Assay did not write it.`, {
      hint: 'Name another file with -o.',
    });
  }
  writeAtomically(path, declarationsOf(interfaces));
  return { file, modules: [...interfaces.keys()] };
}

export function declarationsOf(interfaces: ReadonlyMap<string, Interface>): string {
  const file = new Declarations();
  const names = new Map([...interfaces.keys()].map((name) => [name, file.name(name)]));
  const modules = [...interfaces].map(([name, face]) => {
    const operations = Object.entries(face.operations).map(([op, sides]) => {
      const typeOf = (side: 'in' | 'out') =>
        `${side}: ${file.typeOf(sides[side], { root: sides[side], prefix: `${name} ${op} ${side}`, refs: new Map() })};`;
      const errors = sides.errors.length > 0 ? `Throws ${sides.errors.join(', ')}.` : undefined;
      return `${comment(sides.summary ?? sides.description, errors)}${key(op)}: ${block([typeOf('in'), typeOf('out')])};`;
    });
    return `${comment(face.summary ?? face.description)}export interface ${names.get(name)} ${block(operations)}`;
  });
  const byName = `interface Modules ${block([...names].map(([name, type]) => `${key(name)}: ${type};`))}`;
  return `${[`${HEADER}\nexport {};`, ...modules, ...file.aliases, `declare module 'assay-kernel' ${block([byName])}`].join('\n\n')}\n`;
}

/** One schema's document, and the names that its references have been given. */
interface Scope {
  root: Schema;
  prefix: string;
  refs: Map<string, string>;
}

class Declarations {
  readonly aliases: string[] = [];
  readonly #taken = new Set(['Modules', 'Array']);

  name(words: string): string {
    const parts = words.split(/[^\p{L}\p{Nd}]+/u).map((word) => word.charAt(0).toUpperCase() + word.slice(1));
    let name = parts.join('').replace(/^(?!\p{L})/u, 'M');
    while (this.#taken.has(name)) name += '_';
    this.#taken.add(name);
    return name;
  }

  typeOf(schema: Schema, scope: Scope): string {
    if (typeof schema === 'boolean') return schema ? 'unknown' : 'never';
    const { $ref, allOf = [], anyOf, oneOf } = schema;
    const unionOf = (branches: Schema[]) => union(branches.map((branch) => this.typeOf(branch, scope)));
    const parts = [
      this.#own(schema, scope),
      ...(typeof $ref === 'string' ? [this.#alias($ref, scope)] : []),
      ...allOf.map((part) => this.typeOf(part, scope)),
      ...[anyOf, oneOf].flatMap((branches) => (branches ? unionOf(branches) : [])),
    ].filter((part) => part !== 'unknown');
    return parts.length > 1 ? parts.map((part) => `(${part})`).join(' & ') : (parts[0] ?? 'unknown');
  }

  /** A reference gets a name, so that it may lead back to itself. */
  #alias($ref: string, scope: Scope): string {
    const isNew = !scope.refs.has($ref);
    const name = remembered(scope.refs, $ref, () => this.name(`${scope.prefix} ${$ref.split('/').at(-1)}`));
    if (isNew) this.aliases.push(`export type ${name} = ${this.typeOf(followRef({ $ref }, scope.root), scope)};`);
    return name;
  }

  #own(schema: Keywords, scope: Scope): string {
    const choices = choicesOf(schema);
    if (choices) return union(choices.map((choice) => JSON.stringify(choice)));
    const implied: SchemaType[] = schema.properties ? ['object'] : schema.items || schema.prefixItems ? ['array'] : [];
    const types = [schema.type ?? implied].flat().map((type) => {
      if (type === 'object') return this.#object(schema, scope);
      return type === 'array' ? this.#array(schema, scope) : type === 'integer' ? 'number' : type;
    });
    return types.length > 0 ? union([...types, ...(schema.nullable ? ['null'] : [])]) : 'unknown';
  }

  #object({ properties, required = [], additionalProperties, patternProperties }: Keywords, scope: Scope): string {
    const fields = Object.entries<Schema>({
      ...Object.fromEntries(required.map((name) => [name, true])),
      ...properties,
    });
    const lines = fields.map(([name, field]) => {
      const about = typeof field === 'object' ? comment(field.description) : '';
      return `${about}${key(name)}${required.includes(name) ? '' : '?'}: ${this.typeOf(field, scope)};`;
    });
    const others = patternProperties ? true : (additionalProperties ?? !properties);
    // An index signature must cover the named fields too.
    if (others || lines.length === 0)
      lines.push(`[key: string]: ${lines.length > 0 ? 'unknown' : this.typeOf(others, scope)};`);
    return block(lines);
  }

  #array(schema: Keywords, scope: Scope): string {
    const tuple = tupleOf(schema);
    const rest = (Array.isArray(schema.items) ? schema.additionalItems : schema.items) ?? true;
    const list = `Array<${this.typeOf(rest, scope)}>`;
    if (!tuple) return list;
    const items = tuple.map((item, index) =>
      index < (schema.minItems ?? 0) ? this.typeOf(item, scope) : `(${this.typeOf(item, scope)})?`,
    );
    return `[${[...items, ...(rest && schema.maxItems !== tuple.length ? [`...${list}`] : [])].join(', ')}]`;
  }
}

const union = (types: string[]) => [...new Set(types)].join(' | ') || 'never';
const key = (name: string) => (/^[A-Za-z_$][\w$]*$/.test(name) ? name : JSON.stringify(name));
const block = (lines: string[]) => `{\n${lines.join('\n').replace(/^/gm, '  ')}\n}`;

function comment(...parts: unknown[]): string {
  const text = parts.filter((part) => typeof part === 'string').join(' ');
  return text ? `/** ${text.replace(/\s+/g, ' ').replaceAll('*/', '* /')} */\n` : '';
}
