import type { Language } from '../language.ts';

export const php: Language = {
  endings: ['php'],
  manifests: ['composer.{json,lock}'],
  settings: ['{phpunit,.phpunit,phpspec,behat,codeception}{,.*}.{xml,yml}{,.dist}'],
  loaders: [{ file: /(^|\/)phpunit[\w.]*$/, named: /\bbootstrap\s*=\s*["']([^"'\n]+)/g }],
  habits: ['*{Test,Cest}.php', '*.phpt'],
  hasSpecFolder: true,
  breakable: /\.php$/,
  toolchain: {
    versions: [[/^php$/], [/^(composer|phpunit)$/, 'php']],
    // Not the web server's, which may hold passwords.
    etc: { paths: ['php/*/cli', 'php/*/mods-available', 'php/php.ini', 'php/conf.d', 'php.ini', 'php.d'] },
    image: {
      packages: [
        'php-cli',
        'php-xml',
        'php-mbstring',
        'php-curl',
        'php-pgsql',
        'php-mysql',
        'php-sqlite3',
        'composer',
        'unzip',
      ],
    },
  },
};
