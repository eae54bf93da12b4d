import type { Language } from '../language.ts';

export const elixir: Language = {
  endings: ['ex', 'exs', 'erl'],
  manifests: ['{mix.exs,mix.lock,rebar.config,rebar.lock}'],
  settings: ['config/test.exs'],
  habits: ['*_test.exs', '*_{SUITE,tests}.erl'],
  toolchain: { versions: [[/^(elixir|mix)$/]], image: { packages: ['elixir', 'erlang-dev'] } },
};
