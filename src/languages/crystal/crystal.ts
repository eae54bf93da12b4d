import type { Language } from '../language.ts';

export const crystal: Language = { endings: ['cr'], manifests: ['shard.{yml,lock}'], hasSpecFolder: true };
