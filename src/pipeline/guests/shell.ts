import type { Readable } from 'node:stream';
import type { Running } from '../../sandbox/sandbox.ts';
import { plainText, preview, toJson } from '../value.ts';
import { type CallLimits, failed, type GuestCall, type GuestOutcome, overLimit, returned, spelt } from './guest.ts';

// Values come through standard input, since the environment holds at most 128 kB in a variable.
// It is one line, so that bash counts the body's lines from 1. None of its own variables starts with VARIABLE_PREFIX.
const RECEIVE = [
  'while read -r _assayName _assaySize _assayExport',
  'do LC_ALL=C IFS= read -r -N "$_assaySize" "$_assayName"',
  '[ -z "$_assayExport" ] || export "$_assayName"',
  'done',
  'exec </dev/null',
  'eval "$_assay"',
].join('; ');
const COMPLAINT = /^assay-node: (?:eval: )?line (\d+): /gm;

export const SHELL_COMMAND = ['bash', '--noprofile', '--norc', '-c', RECEIVE, 'assay-node'];

/** Gives one call to a shell that was started with SHELL_COMMAND. */
export async function runShell(running: Running, call: GuestCall, limits: CallLimits): Promise<GuestOutcome> {
  const { code, inputs, env } = call;
  const variables = inputs.map(([name, json]) => [name, plainText(json)] as const);
  const holdsNul = variables.find(([, text]) => text.includes('\0'));
  const frame = (name: string, text: string, flag = '') => `${name} ${Buffer.byteLength(text)} ${flag}\n${text}`;
  const frames = [
    ...variables.map(([name, text]) => frame(name, text)),
    ...Object.entries(env).map(([name, text]) => frame(name, text, 'export')),
    frame('_assay', code),
  ];
  running.stdin?.end(holdsNul ? '' : frames.join(''));
  const [stdout, stderr, ending] = await Promise.all([textOf(running.stdout), textOf(running.stderr), running.ended]);
  if (holdsNul) return failed(`${spelt(holdsNul[0])} holds a NUL character, which a shell variable cannot.`);
  const printed = preview([stdout, stderr].filter(Boolean).join('\n'), 64 * 1024);
  if (ending.kind !== 'exited') return failed(overLimit(ending, limits) ?? 'It was stopped.', printed);
  if (ending.code === 0) return returned(toJson({ stdout, stderr, exit_code: 0 }));
  const line = [...stderr.slice(-4000).matchAll(COMPLAINT)].at(-1)?.[1];
  const said = spelt(stderr.slice(-2000).replace(COMPLAINT, ''));
  const message = `The shell exited with code ${ending.code}${said ? `: ${said}` : '.'}`;
  const gist = 'The shell exited with a code other than 0.';
  const failure = { message, gist, frames: line ? [{ row: Number(line) - 1 }] : [] };
  return { printed: preview(stdout, 64 * 1024), failure };
}

async function textOf(stream: Readable): Promise<string> {
  const bytes = Buffer.concat(await stream.toArray());
  return bytes.toString().trim();
}
