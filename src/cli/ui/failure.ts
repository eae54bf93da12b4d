import { asAssayError, messageOf, type SourceLocation } from '../../util/errors.ts';
import { printAside, type Reporting, report } from './output.ts';
import { printable, errorStyle as style } from './style.ts';

const EXCERPT_WIDTH = 120;

export interface Diagnostic {
  message: string;
  hint?: string;
  at?: SourceLocation;
}

/** What went wrong, where, and what to do next, laid out as a compiler would. */
export function renderDiagnostic({ message, hint, at }: Diagnostic, severity: 'error' | 'warning' = 'error'): string {
  const label = severity === 'error' ? style.red('error') : style.yellow('warning');
  const lines = [`${style.bold(label)}: ${printable(message)}`, ...(at?.line ? excerpt(at) : [])];
  if (hint) lines.push(`${style.cyan('help')}: ${printable(hint)}`);
  return lines.join('\n');
}

function excerpt({ file, line, column, text }: SourceLocation): string[] {
  const gutter = ' '.repeat(String(line).length);
  const place = `${gutter}${style.cyan('-->')} ${printable(file)}:${line}${column ? `:${column}` : ''}`;
  if (text === undefined) return [place];
  const start = Math.max(0, (column ?? 0) - EXCERPT_WIDTH + 20);
  const source = `${style.cyan(`${line} |`)} ${printable(text.slice(start, start + EXCERPT_WIDTH))}`;
  if (!column) return [place, source];
  const lead = printable(text.slice(start, column - 1)).replace(/[^\t]/gu, ' ');
  return [place, source, `${gutter} ${style.cyan('|')} ${lead}${style.red('^')}`];
}

/** Prints why a command stopped, and returns its exit code. */
export function reportFailure(thrown: unknown, options: Reporting): number {
  const error = asAssayError(thrown);
  const { code, message, hint, at } = error ?? {
    code: 'internal',
    message: `Assay failed unexpectedly: ${messageOf(thrown)}`,
    hint: 'This is a bug. Set ASSAY_DEBUG=1 to see where, and please report it.',
    at: undefined,
  };
  printAside(renderDiagnostic({ message, hint, at }));
  if (process.env.ASSAY_DEBUG) console.error(thrown);
  if (options.json) report(options, { error: { code, message, hint, at } }, () => '');
  return error?.exitCode ?? 2;
}
