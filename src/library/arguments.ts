// What a program may pass to each call of the library, by name and in order.

import { resolve } from 'node:path';
import * as z from 'zod/mini';
import type { Door } from '../assay.ts';
import { count, text } from '../kernel/policy/values.ts';
import { editFields, personsTaskInput } from '../tasks/input.ts';
import { TASK_STATES } from '../tasks/task.ts';
import { optionsOf, signal } from '../util/arguments.ts';

export type Calls = Omit<Door, 'internal'>;
type Shapes = { [Group in keyof Calls]: Record<keyof Calls[Group], z.core.$ZodLooseShape> };

const callback = z.custom((value) => typeof value === 'function', 'must be a function');
const whole = z.int().check(z.minimum(0));
const id = text;
const ofAttempt = { id, options: optionsOf({ attempt: count }) };

/** A relative path starts at `folder`, as it does for a command that runs there. */
export function argumentsIn(folder: string): Shapes {
  const inFolder = z.transform((given: string) => resolve(folder, given));
  const path = z.pipe(text, inFolder);
  const [somePath, texts] = [z.optional(path), z.optional(z.array(text))];
  const task = z.extend(personsTaskInput, { mayEdit: texts, tests: somePath, heldout: somePath });
  const words = { id, text: z.string(), options: ofAttempt.options };
  return {
    tasks: {
      add: { task },
      import: { file: path, options: z.optional(z.omit(task, { prompt: true })) },
      plan: { goal: z.string(), options: optionsOf({ agent: text, onto: text, signal, onEvent: callback }) },
      list: { options: optionsOf({ states: z.array(z.enum(TASK_STATES)) }) },
      edit: { id, edit: z.extend(z.omit(task, { id: true }), editFields) },
      show: { id },
      diff: ofAttempt,
      logs: ofAttempt,
      approve: ofAttempt,
      retry: { id, options: optionsOf({ note: text }) },
      answer: words,
      amend: words,
      submit: { id, revision: z.optional(text) },
      revert: { id },
      cancel: { id },
      promote: { id, files: texts },
      status: { most: z.optional(count) },
      report: { options: optionsOf({ since: text }) },
      incidents: {},
    },
    waves: {
      run: {
        options: optionsOf({
          lanes: whole,
          watch: z.boolean(),
          only: texts,
          cluster: text,
          signal,
          onProgress: callback,
        }),
      },
    },
    judge: {
      commit: { revision: z.optional(text), options: optionsOf({ base: text, signal, onStep: callback }) },
      worktree: { options: optionsOf({ base: text, signal, onStep: callback }) },
      accept: { options: optionsOf({ signal }) },
    },
    receipts: {
      show: { revision: text },
      verify: { revision: text, options: optionsOf({ keyring: path, base: text }) },
      verifyFile: { file: path, options: optionsOf({ keyring: path, subject: path }) },
    },
    events: {
      list: { options: optionsOf({ after: whole, to: whole, last: count }) },
      verify: { file: somePath, options: optionsOf({ keyring: path, older: z.boolean() }) },
      note: { text: z.string(), options: optionsOf({ ruling: z.boolean(), task: id }) },
    },
  };
}
