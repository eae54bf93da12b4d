// Packages whose install fetches a program from somewhere other than the registry.
import { posix } from 'node:path';
import { inFolder } from '../../../util/shell.ts';
import type { ProjectFiles } from '../../shared/setup-plan.ts';
import { dependenciesOf, type PackageManifest } from './manifest.ts';

const GENERATE = 'npx prisma generate';

export interface Downloads {
  hosts: string[];
  env: Record<string, string>;
  build: string[];
}

export function downloadsOf(checkout: ProjectFiles, packages: PackageManifest[]): Downloads {
  const using = (name: string) => packages.filter((manifest) => dependenciesOf(manifest).includes(name));
  const schemas = using('prisma').filter(({ folder }) => checkout.has(posix.join(folder, 'prisma/schema.prisma')));
  return {
    hosts: using('prisma').length > 0 ? ['binaries.prisma.sh'] : [],
    // Its program goes to the home folder, which setup does not keep.
    env: using('cypress').length > 0 ? { CYPRESS_INSTALL_BINARY: '0' } : {},
    // Git ignores the client, and it must follow each change of the schema.
    build: schemas.map(({ folder }) => (folder === '.' ? GENERATE : `(${inFolder(folder, GENERATE)})`)),
  };
}
