import type { Digest } from '../kernel/digest.ts';

export const WIRING_FILE = 'wiring.toml';
export const SCENARIOS_FILE = 'scenarios.json';
export const MANIFEST_FILE = 'module.toml';
export const MODULES_FOLDER = 'modules';
export const HELDOUT_FOLDER = 'heldout';
export const MODULE_NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_-]*$/u;

/** An id is the digest of a document in the store, behind a letter that says what it lists. */
export type ContractId = `c-${string}`;
export type ArtifactId = `a-${string}`;

export const contractId = (digest: Digest): ContractId => `c-${digest}`;
export const artifactId = (digest: Digest): ArtifactId => `a-${digest}`;

export function shortId(id: string): string {
  return id.slice(0, 14);
}

/** Splits `name.op`. A name holds no dot; an operation may. */
export function splitTarget(target: string): { name: string; op?: string } {
  const dot = target.indexOf('.');
  return dot < 0 ? { name: target } : { name: target.slice(0, dot), op: target.slice(dot + 1) };
}

/** The languages whose modules export functions, each with the program that runs them. */
export const INTERPRETERS: Readonly<Record<string, string>> = { js: 'node', ts: 'node', py: 'python3' };
