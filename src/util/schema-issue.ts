import type * as z from 'zod/mini';
import { didYouMean } from './suggest.ts';

export type KeyPath = readonly PropertyKey[];

export interface DescribedIssue {
  path: KeyPath;
  message: string;
  hint?: string;
}

const KINDS: Record<string, string> = {
  string: 'text in quotes',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a table',
  record: 'a table',
};

/** Words the most telling of a schema's complaints. A misspelt key comes first, since it often explains a missing one. */
export function describeIssue(schema: z.ZodMiniType, issues: readonly z.core.$ZodIssue[]): DescribedIssue {
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  if (!issue) return { path: [], message: 'it is not valid.' };
  const { path } = issue;
  const name = nameOf(path);
  switch (issue.code) {
    case 'unrecognized_keys': {
      const key = issue.keys[0] ?? '';
      const known = keysAt(schema, path);
      return {
        path: [...path, key],
        message: `unknown key "${key}"${path.length > 0 ? ` in ${name}` : ''}.`,
        hint: didYouMean(key, known) ?? `The keys here are: ${known.join(', ')}.`,
      };
    }
    case 'invalid_type': {
      const kind = KINDS[issue.expected] ?? issue.expected;
      return { path, message: issue.input === undefined ? `${name} is missing.` : `${name} must be ${kind}.` };
    }
    case 'invalid_value': {
      const values = issue.values.map(String);
      const hint = didYouMean(String(issue.input), values);
      return { path, message: `${name} must be one of: ${values.join(', ')}.`, hint };
    }
    case 'too_small':
      if (issue.origin !== 'number') return { path, message: `${name} may not be empty.` };
      return { path, message: `${name} must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}.` };
    case 'too_big':
      return { path, message: `${name} must be at most ${issue.maximum}.` };
    default:
      return { path, message: `${name} ${issue.message === 'Invalid input' ? 'is not valid' : issue.message}.` };
  }
}

function nameOf(path: KeyPath): string {
  const name = path.map((key) => (typeof key === 'number' ? `[${key + 1}]` : `.${String(key)}`)).join('');
  return name.slice(1) || 'the file';
}

/** The parts of a schema's definition that lead to other schemas. */
interface Definition {
  shape?: Record<PropertyKey, z.ZodMiniType>;
  innerType?: z.ZodMiniType;
  in?: z.ZodMiniType;
  out?: z.ZodMiniType;
  element?: z.ZodMiniType;
  valueType?: z.ZodMiniType;
}

function keysAt(schema: z.ZodMiniType | undefined, path: KeyPath): string[] {
  if (!schema) return [];
  const definition = schema._zod.def as Definition;
  const wrapped = definition.innerType ?? (definition.in?.type === 'transform' ? definition.out : definition.in);
  if (wrapped) return keysAt(wrapped, path);
  const [key, ...rest] = path;
  if (key === undefined) return Object.keys(definition.shape ?? {});
  return keysAt(definition.shape?.[key] ?? definition.element ?? definition.valueType, rest);
}
