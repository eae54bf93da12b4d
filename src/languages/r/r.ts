import type { Language } from '../language.ts';

export const r: Language = {
  endings: ['R'],
  manifests: ['renv.lock'],
  loaded: ['.{Rprofile,Renviron}'],
  breakable: /\.R$/,
  toolchain: {
    versions: [[/^(R|Rscript)$/, 'R']],
    // Not the site's own two files, which may hold a token.
    etc: { paths: ['R/Renviron', 'R/ldpaths', 'R/Makeconf', 'R/repositories'] },
    image: { packages: ['r-base-dev'] },
  },
};
