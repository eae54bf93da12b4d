// A node's ::META.
import { closest } from 'fastest-levenshtein';
import { defaultLevel, findIntent, INTENTS } from '../intents.ts';
import { LEVELS, type Level, labelOf, levelOf, TAGS } from '../levels.ts';
import { LIMITS } from '../limits.ts';
import type { Node } from '../syntax/ast.ts';
import { plainText } from '../value.ts';
import type { Faults } from './faults.ts';
import type { PlanOptions, Tags } from './plan.ts';

const KEYS = ['_intent', '_safety', '_retries'];
const INTENT_NAMES = INTENTS.map(({ name }) => name);

interface Setting {
  text: string;
  at: number;
}

export function tagsOf(node: Node, { registry }: PlanOptions, faults: Faults): Tags {
  const settings = settingsOf(node, faults);
  const intent = settings.get('_intent') ?? { text: '', at: node.id.at };
  const known = registry === 'off' ? undefined : findIntent(intent.text);
  if (!known && registry !== 'off') checkUnregistered(intent, node, registry === 'strict', faults);
  const level = taggedLevel(settings.get('_safety'), faults) ?? defaultLevel(known, node.code.language);
  const intentWarnings =
    known && level < known.level ? [`${known.name} is ${labelOf(known.level)}, but the tag is ${labelOf(level)}.`] : [];
  for (const warning of intentWarnings) faults.warn('tag-below-intent', intent.at, warning);
  const retries = retriesIn(settings.get('_retries'), faults);
  return { intent: intent.text, level, retries, registered: Boolean(known), intentWarnings };
}

function settingsOf({ meta }: Node, faults: Faults): Map<string, Setting> {
  const settings = new Map<string, Setting>();
  for (const { key, value } of meta) {
    if (!KEYS.includes(key.name)) {
      const hint = faults.suggest(key.name, () => KEYS);
      if (hint) faults.warn('unknown-key', key.at, `${key.name} means nothing to Assay.`, hint);
    } else if (settings.has(key.name)) {
      faults.error('repeated-name', key.at, `${key.name} is set twice.`, 'Remove one of the two.');
    } else {
      settings.set(key.name, { text: value.kind === 'name' ? value.name : plainText(value.json), at: value.at });
    }
  }
  return settings;
}

function checkUnregistered({ text, at }: Setting, node: Node, strict: boolean, faults: Faults): void {
  if (text.startsWith('std.')) {
    const hint = `Did you mean "${closest(text.slice(0, 100), INTENT_NAMES)}"? \`assay pipeline intents\` lists them all.`;
    faults.error('unknown-intent', at, `There is no intent ${text}.`, hint);
  } else if (strict) {
    const message = text ? `"${text}" is not in the intent registry.` : `${node.id.name} has no intent.`;
    faults.error('unknown-intent', at, message, '--strict-registry takes only those in `assay pipeline intents`.');
  }
}

function taggedLevel(tag: Setting | undefined, faults: Faults): Level | undefined {
  const level = tag && levelOf(tag.text);
  if (tag && level === undefined) {
    const all = `Write one of ${LEVELS.map(({ tags }) => tags[0]).join(', ')}.`;
    const hint = faults.suggest(tag.text.toLowerCase(), () => TAGS.filter((known) => known.length > 2)) ?? all;
    faults.error('unknown-tag', tag.at, `There is no safety tag "${tag.text}".`, hint);
  }
  return level;
}

function retriesIn(setting: Setting | undefined, faults: Faults): number {
  if (!setting) return 0;
  if (/^\d+$/.test(setting.text) && Number(setting.text) <= LIMITS.retries) return Number(setting.text);
  faults.error('bad-retries', setting.at, `_retries takes a whole number from 0 to ${LIMITS.retries}.`);
  return 0;
}
