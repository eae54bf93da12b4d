import { dirname, resolve } from 'node:path';
import * as z from 'zod/mini';
import { text } from '../kernel/policy/values.ts';
import { readNamedFile } from '../util/files.ts';
import { parseToml } from '../util/toml.ts';
import type { NewTask } from './add.ts';
import { personsTaskInput } from './input.ts';

const oneOrMany = z.optional(
  z.pipe(
    z.transform((value) => (typeof value === 'string' ? [value] : value)),
    z.array(text),
  ),
);

const schema = z.strictObject({
  task: z.array(
    z.extend(personsTaskInput, {
      prompt: text,
      id: z.optional(text),
      agent: z.optional(text),
      owns: oneOrMany,
      may_edit: oneOrMany,
      after: oneOrMany,
      tests: z.optional(text),
      heldout: z.optional(text),
    }),
  ),
});

/** Folders in a backlog file are found from where the file is. */
export function readBacklogFile(file: string): NewTask[] {
  const beside = (folder: string | undefined) => folder && resolve(dirname(file), folder);
  return parseToml(readNamedFile(file), file, schema).task.map(({ may_edit, tests, heldout, ...task }) => ({
    ...task,
    mayEdit: may_edit,
    tests: beside(tests),
    heldout: beside(heldout),
  }));
}
