import type { Language } from '../language.ts';

export const perl: Language = {
  endings: ['pl', 'pm', 't'],
  manifests: ['{cpanfile,Makefile.PL,Build.PL,dist.ini}'],
  settings: ['.proverc'],
  habits: ['{t,xt}/**/*.{t,pl,pm}', '/t/**/*'],
  loading: { interpreters: /^perl$/ },
  toolchain: { versions: [[/^perl$/], [/^prove$/, 'perl']], etc: { named: /^perl$/ }, image: { packages: ['perl'] } },
};
