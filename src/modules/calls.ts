// The types of `assay-kernel/calls`, which a module imports inside its sandbox. The code is in assets/module-guest.
import type { Modules } from './library.ts';

type Targets = {
  [Name in keyof Modules]: {
    [Op in keyof Modules[Name] & string]: { target: `${Name}.${Op}` } & Modules[Name][Op];
  }[keyof Modules[Name] & string];
}[keyof Modules];

type Side<Target, Key extends string> = [Extract<Targets, { target: Target }>] extends [never]
  ? unknown
  : Extract<Targets, { target: Target }> extends Record<Key, infer Value>
    ? Value
    : unknown;

/** Calls `node.operation` along an edge of wiring.toml, and waits. It throws errors that have a `code`. */
export declare function call<Target extends string>(target: Target, input: Side<Target, 'in'>): Side<Target, 'out'>;
