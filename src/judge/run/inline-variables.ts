// A runner is reached through variables. A command that sets one of them afresh would drop the hook.
import type { Runner } from '../../languages/shared/runner.ts';

const OWN = '\0';
const VALUE = String.raw`(?:\\.|"(?:\\.|[^"\\])*"|'[^']*'|\$\([^)]*\)|[^\s;&|()'"])*`;

/** The script, with the hook put back around each value that it gives to one of the runner's variables. */
export function keepingHooks(script: string, runner: Runner): string {
  return Object.keys(runner.env?.({}) ?? {}).reduce((text, name) => {
    const [before, after] = runner.env?.({ [name]: OWN })[name]?.split(OWN) ?? [];
    if (after === undefined) return text;
    // Quoted text is matched too, so that it is passed over whole.
    const pattern = new RegExp(String.raw`(?<=^|[\s;&|(])${name}=(${VALUE})|\\.|"(?:\\.|[^"\\])*"|'[^']*'`, 'g');
    return text.replace(pattern, (whole, value?: string) =>
      value === undefined || value.includes(name) ? whole : `${name}='${before}'${value}'${after}'`,
    );
  }, script);
}
