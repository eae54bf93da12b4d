import { useLayoutEffect, useState } from 'react';
import { Icon } from './icon.tsx';

const KEY = 'assay.theme';
const NEXT: Record<string, string> = { auto: 'light', light: 'dark', dark: 'auto' };

/** A browser may deny storage to a file or a private window. Then a value lasts until the page closes. */
export const remembered = {
  get(key: string): string | undefined {
    try {
      return localStorage.getItem(key) ?? undefined;
    } catch {
      return undefined;
    }
  },
  /** An empty value is forgotten. */
  set(key: string, value: string): void {
    try {
      if (value) localStorage.setItem(key, value);
      else localStorage.removeItem(key);
    } catch {
      // As above.
    }
  },
};

export function ThemeButton() {
  const [theme, setTheme] = useState(() => remembered.get(KEY) ?? 'auto');
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    remembered.set(KEY, theme);
  }, [theme]);
  return (
    <button type="button" className="button plain theme" onClick={() => setTheme(NEXT[theme] ?? 'auto')}>
      <Icon name="theme" />
      <span>Theme: {theme}</span>
    </button>
  );
}
