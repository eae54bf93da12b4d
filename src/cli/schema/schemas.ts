// JSON Schemas, made from the validators that read each file, so that the two cannot drift apart.

import * as z from 'zod/mini';
import { POLICY_FILE, policySchema } from '../../kernel/policy/policy.ts';
import { conformanceSchema } from '../../modules/formats/conformance.ts';
import { interfaceSchema } from '../../modules/formats/interface.ts';
import { manifestSchema } from '../../modules/formats/manifest.ts';
import { scenariosSchema } from '../../modules/formats/scenarios.ts';
import { toolchainSchema } from '../../modules/formats/toolchain.ts';
import { wiringSchema } from '../../modules/formats/wiring.ts';
import { MANIFEST_FILE, SCENARIOS_FILE, WIRING_FILE } from '../../modules/names.ts';
import { runLogSchema } from '../../pipeline/audit/read-log.ts';
import { OUTPUT_FILE } from '../../pipeline/run/folder.ts';
import { BACKLOG_SCHEMA } from '../../tasks/import.ts';

interface FileKind {
  name: string;
  /** What such a file is usually called. */
  file: string;
  validator: z.ZodMiniType;
}

export const FILE_KINDS: FileKind[] = [
  { name: 'assay', file: POLICY_FILE, validator: policySchema },
  { name: 'backlog', file: 'backlog.toml', validator: BACKLOG_SCHEMA },
  { name: 'wiring', file: WIRING_FILE, validator: wiringSchema },
  { name: 'module', file: MANIFEST_FILE, validator: manifestSchema },
  { name: 'interface', file: 'interface.json', validator: interfaceSchema },
  { name: 'conformance', file: 'conformance.json', validator: conformanceSchema },
  { name: 'toolchain', file: 'toolchain.json', validator: toolchainSchema },
  { name: 'scenarios', file: SCENARIOS_FILE, validator: scenariosSchema },
  { name: 'run-log', file: OUTPUT_FILE, validator: runLogSchema },
];

/** It may accept more than the validator, whose rules across keys it cannot state, but never less. */
export function jsonSchemaOf({ file, validator }: FileKind): object {
  const schema = z.toJSONSchema(validator, {
    // The draft that editors know best.
    target: 'draft-7',
    io: 'input',
    unrepresentable: 'any',
    override({ zodSchema, jsonSchema }) {
      const { def } = zodSchema._zod;
      if (def.type === 'pipe' && def.in._zod.def.type === 'transform') loosen(jsonSchema);
      // In a module's JSON files, a key that starts with _ is a comment.
      if (file.endsWith('.json') && jsonSchema.additionalProperties !== undefined) allowComments(jsonSchema);
    },
  });
  return { title: file, ...schema };
}

/** A transform before a table drops the user's own keys. One before a list takes a lone item too. */
function loosen(schema: z.core.JSONSchema.BaseSchema): void {
  if (schema.type === 'array') Object.assign(schema, { type: ['array', 'string'] });
  else delete schema.additionalProperties;
}

function allowComments(schema: z.core.JSONSchema.BaseSchema): void {
  schema.patternProperties = { '^_': {} };
}
