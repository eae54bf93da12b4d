import type { ProviderName } from '../../kernel/policy/agents.ts';

export interface Api {
  address: string;
  /** The variables by which its clients are given another address, and a key. */
  addressVariable: string;
  keyVariable: string;
  keyHeaders(key: string): Record<string, string>;
  /** The paths that ask a model for an answer. */
  calls: RegExp;
  /** The only other paths that the credential opens. The rest of an API can read stored files, or make keys. */
  lookups: RegExp;
}

export const bearer = (token: string) => ({ authorization: `Bearer ${token}` });

export const APIS: Record<ProviderName, Api> = {
  anthropic: {
    address: 'https://api.anthropic.com',
    addressVariable: 'ANTHROPIC_BASE_URL',
    keyVariable: 'ANTHROPIC_API_KEY',
    keyHeaders: (key) => ({ 'x-api-key': key }),
    calls: /^\/v1\/messages$/,
    lookups: /^\/v1\/(messages\/count_tokens|models(\/[\w.-]+)?)$/,
  },
  openai: {
    address: 'https://api.openai.com/v1',
    addressVariable: 'OPENAI_BASE_URL',
    keyVariable: 'OPENAI_API_KEY',
    keyHeaders: bearer,
    calls: /^\/(responses(\/compact)?|chat\/completions)$/,
    lookups: /^\/models(\/[\w.-]+)?$/,
  },
  gemini: {
    address: 'https://generativelanguage.googleapis.com',
    addressVariable: 'GOOGLE_GEMINI_BASE_URL',
    keyVariable: 'GEMINI_API_KEY',
    keyHeaders: (key) => ({ 'x-goog-api-key': key }),
    calls: /^\/v1\w*\/models\/[\w.-]+:(streamG|g)enerateContent$/,
    lookups: /^\/v1\w*\/models(\/[\w.-]+(:countTokens)?)?$/,
  },
};
