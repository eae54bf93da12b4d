import type { Language } from '../language.ts';

/** Its builds, runners and test paths are those of the JVM. */
export const kotlin: Language = {
  endings: ['kt'],
  breakable: /\.kt$/,
  syntax: {
    title: 'Kotlin',
    grammars: { '.kt': 'kotlin' },
    outline: async () => (await import('../jvm/outline.ts')).outlineClasses,
    assertions: async () => (await import('./alter.ts')).readKotlin,
    mutation: async () => (await import('./mutants.ts')).rules,
  },
};
