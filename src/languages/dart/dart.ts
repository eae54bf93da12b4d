import type { Language } from '../language.ts';

export const dart: Language = {
  endings: ['dart'],
  manifests: ['pubspec.{yaml,lock}'],
  settings: ['dart_test.yaml'],
  habits: ['*_test.dart'],
};
