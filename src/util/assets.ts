import { fileURLToPath } from 'node:url';

/** The build copies every `assets` folder under src/ to one place, two levels above both this file and the bundle. */
export function assetPath(name: string): string {
  return fileURLToPath(new URL(`../../dist/assets/${name}`, import.meta.url));
}
