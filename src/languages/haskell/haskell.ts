import type { Language } from '../language.ts';

export const haskell: Language = {
  endings: ['hs'],
  manifests: ['{*.cabal,cabal.project,stack.yaml}'],
  settings: ['.hspec'],
};
