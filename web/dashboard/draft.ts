import { useLayoutEffect, useRef, useState } from 'react';
import { parseJson } from '../../src/util/json.ts';
import { remembered } from '../ui/theme.tsx';

/** Keeps what is typed into a form until it is sent, whatever becomes of the page meanwhile. */
export function useDraft(name: string) {
  const key = `assay.draft.${name}`;
  const ref = useRef<HTMLFormElement>(null);
  const [saved, setSaved] = useState(() => parseJson(remembered.get(key) ?? '') as Record<string, string> | undefined);
  useLayoutEffect(() => {
    if (!saved) return;
    for (const field of ref.current?.querySelectorAll<HTMLInputElement>('[name]') ?? []) {
      if (field.type === 'checkbox') field.checked = field.name in saved;
      else field.value = saved[field.name] ?? '';
      // No option comes back unseen.
      const isSet = field.type === 'checkbox' ? field.checked : field.value !== '';
      if (isSet) field.closest('details')?.setAttribute('open', '');
    }
  }, [saved]);
  return {
    ref,
    wasRestored: saved !== undefined,
    save: (form: HTMLFormElement) => remembered.set(key, JSON.stringify(Object.fromEntries(new FormData(form)))),
    forget() {
      remembered.set(key, '');
      setSaved(undefined);
    },
  };
}
