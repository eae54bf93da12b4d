import { withClock } from '../util/timers.ts';

/** The types of a module's operations, by name, as its interface.json describes them. */
export type Operations<Self> = { [Name in keyof Self]: { in: unknown; out: unknown } };

export interface LiveModule<Ops extends Operations<Ops>> {
  /**
   * Runs the artifact that is live now, in a sandbox. Input and output are checked against their schemas.
   * Rejects with an AssayError, whose `code` is the module's own if the module threw.
   */
  call<Name extends keyof Ops & string>(
    op: Name,
    input: Ops[Name]['in'],
    options?: { signal?: AbortSignal },
  ): Promise<Ops[Name]['out']>;
}

/** A module of the workspace at or above `cwd`. Nothing is read until it is called. */
export function liveModule<Ops extends Operations<Ops> = Record<string, { in: unknown; out: unknown }>>(
  name: string,
  settings?: { cwd?: string },
): LiveModule<Ops> {
  const here = process.cwd();
  return {
    async call(op, input, options) {
      (await import('./options.ts')).checkCall(name, settings, op, options);
      const [{ openWorkspace }, { callModule }] = await Promise.all([import('./workspace.ts'), import('./call.ts')]);
      const { project, root } = await openWorkspace(settings?.cwd ?? here);
      const call = { signal: options?.signal, from: root };
      return withClock(() => callModule(project, `${name}.${op}`, input, call)).finally(() => project.close());
    },
  };
}
