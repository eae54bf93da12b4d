import type { ModuleReason } from '../../modules/reason.ts';
import type { Runtime } from '../../modules/run/runtime.ts';
import type { Size } from '../../modules/verify/limits.ts';
import { renderDiagnostic } from '../ui/failure.ts';
import { renderReasons } from '../ui/reasons.ts';
import { indent, printable, style } from '../ui/style.ts';

const COLOURS: Record<string, keyof typeof style> = {
  admitted: 'green',
  ok: 'green',
  fits: 'green',
  unchecked: 'yellow',
  unbuilt: 'yellow',
  unjudged: 'yellow',
  split: 'yellow',
};

export function coloured(state: string): string {
  return style[COLOURS[state] ?? 'red'](state);
}

/** A fault in a file is laid out as a compiler would, and any other as a reason. */
export function renderFaults(faults: readonly ModuleReason[]): string {
  return faults.map((fault) => (fault.at || fault.hint ? renderDiagnostic(fault) : renderReasons([fault]))).join('\n');
}

export function renderModuleFaults({ name, reasons }: { name: string; reasons: ModuleReason[] }): string {
  return `${style.bold(name)}\n${indent(renderFaults(reasons))}`;
}

export const note = (text: string): string => `${style.yellow('note')}: ${text}`;

export function describeRuntime(runtime: Runtime): string {
  if ('image' in runtime) return `image ${runtime.image.slice(0, 19)}`;
  const tools = Object.entries(runtime.tools).map(([name, version]) => `${name} ${version.slice(0, 19)}`);
  return printable(`the host's ${tools.join(' and ') || 'programs'}`);
}

export function splitAdvice(name: string, { status, passed }: Size): string[] {
  return status === 'split'
    ? [note(`consider splitting ${name}, which has ${passed.join(' and ')}: \`assay module split ${name}\`.`)]
    : [];
}

export function paragraphs(...parts: string[]): string {
  return parts.filter(Boolean).join('\n\n');
}

/** JSON leaves some characters raw that a terminal obeys. Escaped, they are still the same JSON. */
export function safeJson(value: unknown, gap?: number): string {
  const escaped = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value, null, gap).replace(/[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g, escaped);
}
