// Decides what each node's sandbox holds, and which nodes may not start at all.

import { type Analysis, describeEffect, EFFECTS, excessOver, touchesFiles, usesNetwork } from '../effects/effects.ts';
import { type Level, labelOf, tagOf } from '../levels.ts';
import { isGuest, type NodeLanguage, RUNNABLE_LANGUAGES } from '../syntax/ast.ts';
import { decidingNames } from './bind.ts';
import { inRunningOrder, watchedBy } from './graph.ts';
import type { Blocker, NodeAccess, Origin, Stage, Step } from './plan.ts';

/** From this threshold up, files and secrets may reach the network. */
export const EGRESS: Level = 3;
const RELEASING_INTENTS = ['std.sec.hash.sha2', 'std.sec.mask.pii'];
const FETCHING_INTENTS = ['std.io.fetch', 'std.io.net_get'];
const ALLOW_IT = 'If that is what you want, run with --safety l3.';

/** Where a value that must stay off the network came from, in words. */
interface Provenance {
  file?: string;
  secret?: string;
  /** The same as `file`, for a node's error, which also quotes what its assertions read. */
  fileInError?: string;
}

export function accessOf(step: Pick<Step, 'level' | 'intent' | 'code' | 'analysis'>, threshold: Level): NodeAccess {
  const { level, intent, code, analysis } = step;
  if (code.language === 'MODEL') return { files: 'none', network: level > 0 };
  if (level === 0 || !isGuest(code.language)) return { files: 'none', network: false };
  const files = level === 1 ? 'read' : 'write';
  if (threshold >= EGRESS) return { files, network: true };
  const fetches = analysis.effects.some(({ kind }) => usesNetwork(kind)) || FETCHING_INTENTS.includes(intent);
  return fetches ? { files: 'none', network: true } : { files, network: false };
}

/** Sets `blocker` on each step that may not start. */
export function gate(stages: Stage[], threshold: Level, verifyEffects: boolean): void {
  const carried = new Map<string, Provenance>();
  for (const { steps } of stages) {
    for (const step of inRunningOrder(steps)) {
      const taken = provenanceOfInputs(step, watchedBy(step, steps), carried);
      step.blocker =
        blockerOf(step, threshold, verifyEffects) ?? (threshold < EGRESS ? leakBy(step, taken) : undefined);
      step.holdsSecret = taken.secret !== undefined;
      const file = step.access.files === 'none' ? taken.file : `${step.id.name}, which can read the working folder`;
      const quoted = [...step.names.values()].map((origin) => provenanceOf(origin, carried).file);
      carried.set(step.id.name, {
        file,
        fileInError: file ?? quoted.find(Boolean),
        // Whether a result is released shows only when it runs, so the run looks again.
        secret: RELEASING_INTENTS.includes(step.intent) ? undefined : taken.secret,
      });
    }
  }
}

function blockerOf(step: Step, threshold: Level, verifyEffects: boolean): Blocker | undefined {
  const { id, level, code, analysis, given, placeholders } = step;
  if (!(RUNNABLE_LANGUAGES as readonly NodeLanguage[]).includes(code.language)) {
    const message = `${id.name} is written in ${code.language}, which Assay cannot run.`;
    return { code: 'cannot-run', message, hint: 'Write it in PYTHON, JS or SHELL.' };
  }
  if (level > threshold) {
    const message = `${id.name} is ${labelOf(level)}, above the threshold ${labelOf(threshold)}.`;
    return { code: 'above-threshold', message, hint: `If you trust it, run with --safety l${level}.` };
  }
  if (level === 4 && (placeholders.length > 0 || [...given.values()].some(({ kind }) => kind === 'placeholder'))) {
    const message = `${id.name} takes a placeholder, but runs on the host, where no proxy would swap it for the secret.`;
    return { code: 'cannot-run', message, hint: 'Lower its tag, or give --env the name without a host.' };
  }
  // No sandbox stands between a node and the model.
  return verifyEffects || code.language === 'MODEL' ? excessOf(id.name, level, analysis) : undefined;
}

export function excessOf(subject: string, level: Level, analysis: Analysis): Blocker | undefined {
  const effect = excessOver(level, analysis);
  if (!effect) return undefined;
  const needed = EFFECTS[effect.kind].level;
  return {
    code: 'effects-exceed-tag',
    message: `${subject} ${describeEffect(effect)}, which needs ${labelOf(needed)}, but its tag is ${labelOf(level)}.`,
    hint: `A node gets only what its tag grants. If it should do this, tag it "${tagOf(needed)}".`,
  };
}

function leakBy({ id, access, analysis }: Step, taken: Provenance): Blocker | undefined {
  if (!access.network) return undefined;
  const onFiles = analysis.effects.find(({ kind }) => touchesFiles(kind));
  if (onFiles) {
    const message = `${id.name} uses the network and ${describeEffect(onFiles)}. Below threshold L3, a node that fetches sees no files.`;
    return { code: 'leak', message, hint: `Fetch in one node and use files in another. ${ALLOW_IT}` };
  }
  const from = taken.secret ?? taken.file;
  return from ? leak(id.name, from) : undefined;
}

export function leak(id: string, from: string): Blocker {
  const rule = 'Below threshold L3, nothing from a file or a secret may reach the network.';
  return { code: 'leak', message: `${id} uses the network and takes data from ${from}. ${rule}`, hint: ALLOW_IT };
}

/** All that decides what a node computes: its inputs, its list and its deciding names. */
function sourcesOf(step: Step): Origin[] {
  const { given, names, over } = step;
  const deciding = decidingNames(step).flatMap((name) => names.get(name) ?? []);
  return [...given.values(), ...deciding, ...(over ? [over] : [])];
}

function provenanceOf(origin: Origin, carried: Map<string, Provenance>): Provenance {
  if (origin.kind === 'secret') return { secret: `the secret ${origin.variable}` };
  return (origin.kind === 'node' && carried.get(origin.id)) || {};
}

function provenanceOfInputs(step: Step, watched: string[], carried: Map<string, Provenance>): Provenance {
  const sources = sourcesOf(step).map((origin) => provenanceOf(origin, carried));
  // An error can quote a file. One from a node that holds a secret is withheld.
  const errors = watched.map((id): Provenance => ({ file: carried.get(id)?.fileInError }));
  const all = [...sources, ...errors, ...step.variables.map((name): Provenance => ({ secret: `the secret ${name}` }))];
  return { file: all.find(({ file }) => file)?.file, secret: all.find(({ secret }) => secret)?.secret };
}
