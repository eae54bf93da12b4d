import type { Language } from '../language.ts';

export const shell: Language = {
  endings: ['sh', 'bats'],
  settings: ['.shellspec'],
  habits: ['*.bats', '*_{test,spec}.sh'],
  hasSpecFolder: true,
  breakable: /\.sh$/,
  toolchain: { versions: [[/^(bash|bats)$/]] },
};
