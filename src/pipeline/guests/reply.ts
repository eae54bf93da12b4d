import { faultInJson, type JsonText, preview } from '../value.ts';
import { type Frame, failed, type GuestFailure, type GuestOutcome, VARIABLE_PREFIX } from './guest.ts';

const LONGEST_MESSAGE = 4000;
const MOST_FRAMES = 20;
/** Only these names are told of a node that holds a secret, since a guest can give an error any name. */
const BUILT_IN_ERROR =
  /^(Assertion|Attribute|FileNotFound|HTTP|Import|Indentation|Index|JSONDecode|Key|Memory|ModuleNotFound|Name|OS|Permission|Range|Recursion|Reference|Runtime|Syntax|Timeout|Type|URL|Value|ZeroDivision|)Error$/;

/** `=` and the result, or `!` and an error. A guest is not trusted to have written either. */
export function readReply(reply: string, printed: string): GuestOutcome {
  const body = reply.slice(1).trim();
  const fault = faultInJson(body);
  if (fault) return failed(fault, printed);
  return reply.startsWith('=')
    ? { printed, json: body as JsonText }
    : { printed, failure: failureIn(JSON.parse(body) ?? {}) };
}

function failureIn({ type, message, frames, stack }: Record<string, unknown>): GuestFailure {
  const name = typeof type === 'string' ? type : 'Error';
  // Python counts these lines from the body's start, so they would mislead.
  const words = (typeof message === 'string' ? message : '').replace(
    /^(Syntax|Indentation)Error$/.test(name) ? / \(detected at line \d+\)| on line \d+/g : /^$/,
    '',
  );
  return {
    message: preview((words ? `${name}: ${words}` : name).replaceAll(VARIABLE_PREFIX, '$'), LONGEST_MESSAGE),
    gist: `It raised ${BUILT_IN_ERROR.test(name) ? name : 'an error'}.`,
    frames: (typeof stack === 'string' ? framesInStack(stack) : listedFrames(frames)).slice(-MOST_FRAMES),
  };
}

function listedFrames(frames: unknown): Frame[] {
  return (Array.isArray(frames) ? frames : [])
    .filter((frame) => Number.isInteger(frame?.line) && typeof frame.name === 'string')
    .map(({ line, name }) => ({ row: line - 1, name: preview(name, 100) }));
}

/** A stack lists the innermost call first. A syntax error's starts with its place alone. */
function framesInStack(stack: string): Frame[] {
  const places = stack.slice(0, 100_000).matchAll(/^(?: {4}at (?:async )?(?:(\S{1,100}) \()?)?<node>:(\d{1,9})/gm);
  return [...places].map(([, name, line]) => ({ row: Number(line) - 1, name })).reverse();
}
