import type { Language } from '../language.ts';

export const bazel: Language = { endings: ['bzl'], settings: ['{*.bazel,*.bzl,.bazelrc,.bazelversion}'] };
