/** The types of a module's operations, by name, as its interface.json describes them. */
export type Operations<Self> = { [Name in keyof Self]: { in: unknown; out: unknown } };

/** Each module's operations, by the module's name. The file that `assay module types` writes fills this in. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be added to.
export interface Modules {}

type Untyped = Record<string, { in: unknown; out: unknown }>;
type OperationsOf<Name extends keyof Modules> = Extract<Modules[Name], Operations<Modules[Name]>>;
type Settings = { cwd?: string };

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

export interface OpenModule<Ops extends Operations<Ops>> extends LiveModule<Ops> {
  /** Waits for the calls that have begun, and ends the sandbox. A program may also just end. */
  close(): Promise<void>;
}

type Sessions = typeof import('./session.ts');
let sessions: Sessions | undefined;

/** A module of the workspace at or above `cwd`. Nothing is read until it is called, and an idle sandbox is ended. */
export function liveModule<Name extends keyof Modules>(name: Name, settings?: Settings): LiveModule<OperationsOf<Name>>;
export function liveModule<Ops extends Operations<Ops> = Untyped>(name: string, settings?: Settings): LiveModule<Ops>;
export function liveModule(name: string, settings?: Settings): LiveModule<Untyped> {
  const here = process.cwd();
  let folder: string | undefined;
  return {
    async call(op, input, options) {
      sessions ??= await import('./session.ts');
      folder ??= sessions.folderOf('liveModule', name, settings, here);
      return sessions.sharedSession(folder).call(name, op, input, options);
    },
  };
}

/** The same, with a sandbox of its own that stays warm until `close`. Rejects where nothing is live. */
export function openModule<Name extends keyof Modules>(
  name: Name,
  settings?: Settings,
): Promise<OpenModule<OperationsOf<Name>>>;
export function openModule<Ops extends Operations<Ops> = Untyped>(
  name: string,
  settings?: Settings,
): Promise<OpenModule<Ops>>;
export async function openModule(name: string, settings?: Settings): Promise<OpenModule<Untyped>> {
  const here = process.cwd();
  const { Session, folderOf } = await import('./session.ts');
  const session = new Session(folderOf('openModule', name, settings, here));
  await session.warm(name);
  return { call: (op, input, options) => session.call(name, op, input, options), close: () => session.close() };
}
