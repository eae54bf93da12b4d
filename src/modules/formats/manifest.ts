import * as z from 'zod/mini';
import { count, section, text, texts } from '../../kernel/policy/values.ts';
import { parseToml } from '../../util/toml.ts';
import { annotated } from './annotated.ts';
import type { SourceFile } from './json.ts';

export const manifestSchema = annotated({
  module: z.object({ name: text }),
  contract: z
    .strictObject({
      interface: z.array(text).check(z.minLength(1)),
      tests: texts,
      conformance: texts,
      toolchain: texts,
    })
    .check(z.refine(({ tests, conformance }) => tests.length + conformance.length > 0, 'needs tests or conformance')),
  prose: section({ files: texts }),
  impl: z.strictObject({ files: z.array(text).check(z.minLength(1)), toolchain: z.optional(text) }),
  limits: section({
    max_loc: z._default(count, 2000),
    mitosis_loc: z._default(count, 1500),
    mitosis_ops: z._default(count, 7),
  }),
});

export type Manifest = z.output<typeof manifestSchema>;

export function parseManifest({ bytes, file }: SourceFile): Manifest {
  return parseToml(bytes, file, manifestSchema);
}
