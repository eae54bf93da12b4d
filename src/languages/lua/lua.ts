import type { Language } from '../language.ts';

export const lua: Language = {
  endings: ['lua'],
  manifests: ['*.rockspec'],
  settings: ['.busted'],
  habits: ['*_spec.lua'],
  hasSpecFolder: true,
};
