import type { ErrorObject, ValidateFunction } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { remembered } from '../../util/collections.ts';
import { AssayError, messageOf } from '../../util/errors.ts';
import type { Interface, Operation } from '../formats/interface.ts';
import type { Schema } from '../formats/schema.ts';
import { own } from '../values.ts';

// Loading the meta-schemas would cost more than all the rest. Compiling still checks each keyword's own value.
const OPTIONS = {
  strict: false,
  meta: false,
  validateSchema: false,
  validateFormats: false,
  addUsedSchema: false,
  ownProperties: true,
  logger: false,
} as const;

/** Checks values against the schemas of one interface. */
export class Schemas {
  readonly #compiled = new Map<string, ValidateFunction>();

  constructor(private readonly face: Pick<Interface, 'operations'>) {}

  operation(op: string): Operation | undefined {
    return own(this.face.operations, op);
  }

  /** How a value breaks its schema, or undefined if it does not. */
  complaint(op: string, side: 'in' | 'out', value: unknown): string | undefined {
    const key = `${op}.${side}`;
    const validate = remembered(this.#compiled, key, () => compile(this.operation(op)?.[side] ?? true, key));
    return validate(value) ? undefined : describe(side, validate.errors?.at(-1));
  }
}

function compile(schema: Schema, key: string): ValidateFunction {
  // The two drafts write a tuple differently, and agree on the rest.
  const ajv = JSON.stringify(schema).includes('"prefixItems"') ? new Ajv2020(OPTIONS) : new Ajv2019(OPTIONS);
  try {
    return ajv.compile(schema);
  } catch (cause) {
    const message = `The interface's schema at operations.${key} is not valid: ${messageOf(cause)}.`;
    throw new AssayError('bad-schema', message);
  }
}

function describe(side: string, error: ErrorObject | undefined): string {
  const extra = error?.params.additionalProperty ?? error?.params.allowedValues;
  const path = side + (error?.instancePath.replaceAll('/', '.') ?? '');
  return `${path} ${error?.message ?? 'is not valid'}${extra === undefined ? '' : ` (${JSON.stringify(extra)})`}`;
}
