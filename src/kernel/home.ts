import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

const XDG = {
  config: ['XDG_CONFIG_HOME', '.config'],
  state: ['XDG_STATE_HOME', '.local/state'],
  cache: ['XDG_CACHE_HOME', '.cache'],
} as const;

export type HomeKind = keyof typeof XDG;

/** A path in the user's own folders: keys in `config`, lanes and projects in `state`, what can be remade in `cache`. */
export function homePath(kind: HomeKind, ...parts: string[]): string {
  const [variable, fallback] = XDG[kind];
  if (process.env.ASSAY_HOME) return resolve(process.env.ASSAY_HOME, kind, ...parts);
  return resolve(process.env[variable] || join(homedir(), fallback), 'assay', ...parts);
}

export function homeFolders(): string[] {
  return (Object.keys(XDG) as HomeKind[]).map((kind) => homePath(kind));
}
