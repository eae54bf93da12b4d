import { execFile, spawn } from 'node:child_process';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { AssayError, diskFull, messageOf } from '../../util/errors.ts';
import { findProgram } from '../../util/programs.ts';
import { timeLimit } from '../../util/timers.ts';
import { type EngineName, OWN_IMAGE_PREFIX } from '../choice.ts';
import { keepingAlive } from '../keep-alive.ts';

const ANSWER_MS = 30_000;

export interface Engine {
  name: EngineName;
  program: string;
  version: string;
  /** In a rootless engine's containers, root is the user who runs it. */
  rootless: boolean;
  image: { id: string; env: Record<string, string> };
}

/** An engine that already has the image. Throws the fix if it is not installed, not running, or lacks it. */
export async function findEngine(name: EngineName, image: string): Promise<Engine> {
  const found = await inspectImage(name, image);
  if (!found) throw lacksImage(name, image);
  return { name, program: programOf(name), ...(await describe(name)), image: found };
}

/** Undefined where the engine says that it has no such image. */
export async function inspectImage(name: EngineName, image: string): Promise<Engine['image'] | undefined> {
  const said = await askEngine(name, ['image', 'inspect', '--', image], `image inspect ${image}`).catch((error) => {
    if (!/no such image|image not known/i.test(messageOf(error))) throw error;
  });
  if (!said) return undefined;
  const [{ Id, Config }] = JSON.parse(said);
  const variables = ((Config?.Env ?? []) as string[]).map((entry) => entry.split(/=(.*)/s, 2));
  return { id: `sha256:${Id.replace('sha256:', '')}`, env: Object.fromEntries(variables) };
}

/** What it prints. `shown` is the command that the user is told to try if it fails. */
export async function askEngine(name: EngineName, args: string[], shown = args[0]): Promise<string> {
  const asking = promisify(execFile)(programOf(name), args, { signal: timeLimit(ANSWER_MS / 1000) });
  const { stdout } = await asking.catch((error) => {
    throw new AssayError('no-sandbox', `No sandbox can start: ${name} says: ${error.stderr?.trim() || error.message}`, {
      hint: `Check that \`${name} ${shown}\` works. On macOS, its virtual machine must be running.`,
    });
  });
  return stdout;
}

function programOf(name: EngineName): string {
  const program = findProgram(name);
  if (program) return program;
  throw new AssayError('no-sandbox', `No sandbox can start: ${name} is not installed.`, {
    hint: 'Install it, or choose another `sandbox` in assay.toml.',
  });
}

async function describe(name: EngineName) {
  if (name === 'podman') {
    const version = (await askEngine(name, ['--version'])).trim().replace(/.* /, '');
    return { version, rootless: process.getuid?.() !== 0 };
  }
  const info = await askEngine(name, ['info', '--format', '{{.ServerVersion}} {{.SecurityOptions}}']);
  const [version = '', ...options] = info.split(' ');
  return { version, rootless: options.join().includes('name=rootless') };
}

function lacksImage(name: EngineName, image: string): AssayError {
  return new AssayError('no-sandbox', `No sandbox can start: ${name} does not have the image ${image}.`, {
    hint: image.startsWith(OWN_IMAGE_PREFIX)
      ? 'Run `assay init`, which builds it. Or name an `image` in assay.toml.'
      : `Fetch it: \`${name} pull ${image}\`. Assay never pulls.`,
  });
}

/** One run of the engine's command line. */
export interface EngineProcess {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  exited: Promise<number | null>;
  keepAlive(isWanted: boolean): void;
  /** Ends `stderr` with what it has so far. */
  dropErrors(): void;
}

export function startClient({ program }: Engine, args: string[], folder: string): EngineProcess {
  // Detached, so that Ctrl-C reaches Assay alone. Podman's monitor leaves files in the folder that it starts in.
  const child = spawn(program, args, { cwd: folder, detached: true });
  // Node drops what a child printed if nothing is reading when it exits.
  const [stdout, stderr] = [child.stdout.pipe(new PassThrough()), child.stderr.pipe(new PassThrough())];
  return {
    stdin: child.stdin.on('error', () => {}),
    stdout,
    stderr,
    dropErrors() {
      child.stderr.unpipe(stderr).resume();
      stderr.end();
    },
    keepAlive: keepingAlive(child, ...child.stdio),
    exited: new Promise((resolve) => child.on('exit', resolve).on('error', () => resolve(null))),
  };
}

/** Waits for the byte that says a program has started, which tells the engine's failures from the program's. */
export async function started(engine: Engine, { stdout, stderr }: EngineProcess): Promise<void> {
  const first = await new Promise((resolve) => {
    stdout.once('readable', () => resolve(stdout.read(1))).once('close', resolve);
  });
  if (`${first}` === '.') return;
  // Docker prints some of its own failures on standard output.
  const [rest, errors] = await Promise.all([text(stdout), text(stderr)]);
  throw engineFailed(engine, `${first ?? ''}${rest}${errors}`);
}

export function engineFailed({ name }: Engine, stderr: string): AssayError {
  if (/no space left on device/i.test(stderr)) return diskFull(stderr);
  return new AssayError('no-sandbox', `The ${name} container failed: ${stderr.trim() || 'it was ended from outside'}`);
}
