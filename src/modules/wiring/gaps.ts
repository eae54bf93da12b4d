// Proves that one schema allows nothing that another refuses. It may forget what the producer promises, and so fail to
// prove what is true. It never forgets what the consumer asks.

import {
  choicesOf,
  followRef,
  type Keywords,
  merge,
  type Schema,
  type SchemaType,
  tupleOf,
} from '../formats/schema.ts';
import { generate } from '../run/generate.ts';
import { own } from '../values.ts';
import { countGaps, type Gap, numberGaps, valuesOf } from './bounds.ts';
import { fieldOf, itemOf, type Part, typesOf, validatorOf } from './parts.ts';

const MOST_STEPS = 20_000;
/** Stands for any field that neither schema names. */
const OTHER_FIELD = 'another field';
/** These are decided only where the producer says the very same. */
const OPAQUE: Partial<Record<SchemaType | 'any', string[]>> = {
  any: ['not', 'if', 'then', 'else', '$dynamicRef', '$recursiveRef'],
  string: ['pattern'],
  array: ['contains', 'minContains', 'maxContains', 'unevaluatedItems'],
  object: [
    'patternProperties',
    'propertyNames',
    'dependencies',
    'dependentRequired',
    'dependentSchemas',
    'unevaluatedProperties',
  ],
};

/** Empty where every value of `from` is one of `to`. */
export function gapsBetween(from: Part, to: Part): Gap[] {
  return new Proof(from.root, to.root).gaps(from.schema, to.schema);
}

class Proof {
  /** The pairs that are being proved. One that comes up again inside itself holds if the rest does. */
  readonly #open = new Set<string>();
  #steps = 0;

  constructor(
    private readonly givenRoot: Schema,
    private readonly wantedRoot: Schema,
  ) {}

  gaps(given: Schema, wanted: Schema): Gap[] {
    if (given === false || wanted === true) return [];
    const pair = JSON.stringify([given, wanted]);
    if (this.#open.has(pair) || isSameRule(given, wanted)) return [];
    if (wanted === false) return [{ keyword: 'false', aim: given }];
    if (++this.#steps > MOST_STEPS || this.#open.size > 200) return [{ keyword: '$ref', aim: given }];
    this.#open.add(pair);
    const gaps = this.#ofEachBranch(given === true ? {} : given, wanted);
    this.#open.delete(pair);
    return gaps;
  }

  #ofEachBranch(given: Keywords, wanted: Keywords): Gap[] {
    const { $ref, allOf, ...plain } = given;
    if ($ref !== undefined || allOf) {
      const parts = [plain, ...($ref === undefined ? [] : [{ $ref }]), ...(allOf ?? [])];
      return this.gaps(merge(parts, this.givenRoot), wanted);
    }
    const { anyOf, oneOf, ...rest } = given;
    const branches = anyOf ?? oneOf;
    if (branches)
      return branches.flatMap((branch) =>
        branch === false ? [] : this.gaps(merge([rest, branch], this.givenRoot), wanted),
      );
    return typesOf(given).flatMap((type) => {
      const values = valuesOf(given, type);
      return values
        ? this.#ofValues(values, given, wanted)
        : this.#ofType({ ...given, type, nullable: undefined }, type, wanted);
    });
  }

  #ofValues(values: unknown[], given: Keywords, wanted: Keywords): Gap[] {
    if (values.length === 0) return [];
    const unlike = validatorOf({ schema: given, root: this.givenRoot });
    const complaint = validatorOf({ schema: wanted, root: this.wantedRoot });
    const refused = values.filter((value) => !unlike(value) && complaint(value));
    return refused.length > 0 ? [{ keyword: 'enum', aim: { enum: refused } }] : [];
  }

  #ofType(given: Keywords, type: SchemaType, wanted: Keywords): Gap[] {
    const gap = (keyword: string) => [{ keyword, aim: given }];
    if (!admits(wanted, type)) return gap('type');
    if (choicesOf(wanted)) return gap('const' in wanted ? 'const' : 'enum');
    const target = followRef(wanted, this.wantedRoot);
    const opaque = [...(OPAQUE.any ?? []), ...(OPAQUE[type] ?? [])].filter(
      (key) =>
        key in wanted &&
        (key.startsWith('unevaluated') || !isSameRule(Reflect.get(given, key), Reflect.get(wanted, key))),
    );
    return [
      ...(type === 'object' ? this.#ofFields(given, wanted) : type === 'array' ? this.#ofItems(given, wanted) : []),
      ...(type === 'integer' || type === 'number' ? numberGaps(given, wanted) : countGaps(given, wanted, type)),
      ...(wanted.$ref === undefined ? [] : target === true ? gap('$ref') : this.gaps(given, target)),
      ...(wanted.allOf ?? []).flatMap((part) => this.gaps(given, part)),
      ...this.#ofChoice('anyOf', given, wanted),
      ...this.#ofChoice('oneOf', given, wanted),
      ...opaque.flatMap(gap),
    ];
  }

  #ofChoice(keyword: 'anyOf' | 'oneOf', given: Keywords, wanted: Keywords): Gap[] {
    const branches = wanted[keyword];
    if (!branches) return [];
    const each = branches.map((branch) => this.gaps(given, branch));
    const fitting = each.findIndex((gaps) => gaps.length === 0);
    const isAlone = () => branches.every((branch, index) => index === fitting || this.#excludes(given, branch));
    if (fitting >= 0 && (keyword === 'anyOf' || isAlone())) return [];
    return [...each.flat().map(({ aim }) => aim), given].map((aim) => ({ keyword, aim }));
  }

  /** True where no value is in both: by their types, or by a field that tells the two apart. */
  #excludes(given: Keywords, branch: Schema): boolean {
    const other = followRef(branch, this.wantedRoot);
    if (typeof other === 'boolean') return !other;
    const kind = (type: SchemaType) => (type === 'integer' ? 'number' : type);
    if (!typesOf(given).some((type) => typesOf(other).map(kind).includes(kind(type)))) return true;
    if (given.type !== 'object') return false;
    const differsAt = (name: string) => {
      const [field, wanted] = [followRef(fieldOf(given, name), this.givenRoot), own(other.properties, name) ?? true];
      const values = typeof field === 'boolean' ? undefined : choicesOf(field);
      return values?.every(validatorOf({ schema: wanted, root: this.wantedRoot }));
    };
    return Boolean(given.required?.some(differsAt) || other.required?.some((name) => fieldOf(given, name) === false));
  }

  #ofFields(given: Keywords, wanted: Keywords): Gap[] {
    const { properties = {}, required = [] } = given;
    const absent = (wanted.required ?? []).filter((name) => !required.includes(name));
    const without = (name: string) => Object.fromEntries(Object.entries(properties).filter(([key]) => key !== name));
    const names = new Set([...Object.keys({ ...properties, ...wanted.properties }), ...required, OTHER_FIELD]);
    // A consumer that limits the fields it does not name is safe only from a producer that does so too.
    const mayGive = (name: string) => fieldOf(name === OTHER_FIELD ? { ...given, properties: undefined } : given, name);
    return [
      ...absent.map((name) => ({ keyword: 'required', aim: { ...given, properties: without(name) } })),
      ...[...names].flatMap((name) =>
        this.gaps(mayGive(name), own(wanted.properties, name) ?? wanted.additionalProperties ?? true).map(
          ({ keyword, aim }) => ({
            keyword: keyword === 'false' ? 'additionalProperties' : keyword,
            aim: { ...given, properties: { ...properties, [name]: aim }, required: [...required, name] },
          }),
        ),
      ),
    ];
  }

  #ofItems(given: Keywords, wanted: Keywords): Gap[] {
    const places = Math.max(tupleOf(given)?.length ?? 0, tupleOf(wanted)?.length ?? 0) + 1;
    const startingWith = (index: number, item: Schema): Keywords => {
      const length = Math.min(1000, Math.max(index + 1, given.minItems ?? 0));
      return {
        type: 'array',
        prefixItems: Array.from({ length }, (_, at) => (at === index ? item : itemOf(given, at))),
      };
    };
    const gaps = Array.from({ length: places }, (_, index) =>
      this.gaps(itemOf(given, index), itemOf({ ...wanted, maxItems: undefined }, index)).map(({ keyword, aim }) => ({
        keyword: keyword === 'false' ? 'items' : keyword,
        aim: startingWith(index, aim),
      })),
    ).flat();
    if (!wanted.uniqueItems || given.uniqueItems || itemOf(given, 1) === false) return gaps;
    const items = { enum: generate(itemOf(given, 0), 1, 'twice', () => true, this.givenRoot) };
    return [...gaps, { keyword: 'uniqueItems', aim: { ...given, items, minItems: Math.max(2, given.minItems ?? 0) } }];
  }
}

function admits(wanted: Keywords, type: SchemaType): boolean {
  return typesOf(wanted).some((other) => other === type || (other === 'number' && type === 'integer'));
}

/** A reference means another thing in another document. */
function isSameRule(a: unknown, b: unknown): boolean {
  const text = JSON.stringify(a);
  return text === JSON.stringify(b) && !/"\$\w*[rR]ef"/.test(text);
}
