import type { Language } from '../language.ts';

export const swift: Language = {
  endings: ['swift'],
  manifests: ['Package.{swift,resolved}'],
  settings: ['*.xctestplan'],
  habits: ['*Tests.swift'],
  toolchain: { versions: [[/^swift$/]] },
};
