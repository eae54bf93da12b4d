import { text } from '../kernel/policy/values.ts';
import { checkArguments, folder, optionsOf, signal } from '../util/arguments.ts';

/** Throws unless these are what `liveModule(name, settings).call(op, input, options)` takes. */
export function checkCall(name: unknown, settings: unknown, op: unknown, options: unknown): void {
  checkArguments('liveModule', { name: text, options: optionsOf({ cwd: folder }) }, { name, options: settings });
  checkArguments(`the module ${name}`, { op: text, options: optionsOf({ signal }) }, { op, options });
}
