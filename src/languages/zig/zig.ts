import type { Language } from '../language.ts';

export const zig: Language = {
  endings: ['zig'],
  manifests: ['build.zig.zon'],
  settings: ['build.zig'],
  isProduct: () => true,
  toolchain: { versions: [[/^zig$/]] },
};
