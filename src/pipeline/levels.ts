export type Level = 0 | 1 | 2 | 3 | 4;

export const LEVELS = [
  { label: 'L0 (Pure)', tags: ['pure', 'l0'] },
  { label: 'L1 (Read-Only)', tags: ['read_only', 'l1', 'fs_read'] },
  { label: 'L2 (State-Mod)', tags: ['state_mod', 'l2', 'fs_write'] },
  { label: 'L3 (Net-Egress)', tags: ['net_egress', 'l3', 'full_egress'] },
  { label: 'L4 (System-Root)', tags: ['system_root', 'l4'] },
] as const;

export const TAGS: string[] = LEVELS.flatMap(({ tags }) => tags);
export const DEFAULT_THRESHOLD: Level = 2;

/** The level that a safety tag names, in any case. */
export function levelOf(tag: string): Level | undefined {
  const index = LEVELS.findIndex(({ tags }) => tags.some((known) => known === tag.toLowerCase()));
  return index < 0 ? undefined : (index as Level);
}

export function labelOf(level: Level): string {
  return LEVELS[level].label;
}

export function tagOf(level: Level): string {
  return LEVELS[level].tags[0];
}
