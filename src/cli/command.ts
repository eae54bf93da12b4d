import { type Command, InvalidArgumentError } from 'commander';

/** Declares a command with the example that ends its help. Its action should `await import()` all that it needs. */
export function command(parent: Command, usage: string, description: string, example: string): Command {
  return parent.command(usage).description(description).addHelpText('after', `\nExample:\n  ${example}`);
}

/** A command that reports, and so takes --json. */
export function reporting(parent: Command, usage: string, description: string, example: string): Command {
  return command(parent, usage, description, example).option('--json', 'print JSON and nothing else');
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** For a list with commas, in an option that may be repeated. `mayEdit` is typed as `may-edit`. */
export function someOf(choices: readonly string[]): (value: string, earlier?: string[]) => string[] {
  const typed = choices.map((choice) => choice.replace(/[A-Z]/g, '-$&').toLowerCase());
  return (value, earlier = []) => {
    const chosen = value.split(',').map((word) => choices[typed.indexOf(word.trim())] ?? '');
    if (chosen.includes('')) throw new InvalidArgumentError(`Choose from ${typed.join(', ')}.`);
    return [...earlier, ...chosen];
  };
}

export function integer(value: string): number {
  if (!/^-?\d{1,15}$/.test(value)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(value);
}

export function positiveInteger(value: string): number {
  if (integer(value) < 1) throw new InvalidArgumentError('It must be 1 or more.');
  return Number(value);
}

/** An action that loads its file only when it runs. It is given the command's arguments, and then its options. */
export function lazy<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, (...args: never[]) => unknown>>,
  name: Name,
): (...args: unknown[]) => Promise<void> {
  return async (...args) => void (await (await load())[name](...(args.slice(0, -1) as never[])));
}
