import type { Language } from '../language.ts';

export const d: Language = { endings: ['d'], isProduct: () => true };
