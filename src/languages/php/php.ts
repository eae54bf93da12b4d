import type { Language } from '../language.ts';

export const php: Language = {
  endings: ['php'],
  manifests: ['composer.{json,lock}'],
  settings: ['{phpunit,.phpunit,phpspec,behat,codeception}{,.*}.{xml,yml}{,.dist}'],
  loaders: [{ file: /(^|\/)phpunit[\w.]*$/, named: /\bbootstrap\s*=\s*["']([^"'\n]+)/g }],
  habits: ['*{Test,Cest}.php', '*.phpt'],
  hasSpecFolder: true,
  breakable: /\.php$/,
  toolchain: { versions: [[/^php$/], [/^(composer|phpunit)$/, 'php']] },
};
