import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { allOf } from '../../languages/languages.ts';
import { orElse } from '../../util/errors.ts';
import type { Grant } from '../grant.ts';
import { AUTHORITY_PEM } from './authority.ts';

const BUNDLE = '/run/assay/authorities.pem';
const SYSTEM_BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt', '/etc/ssl/cert.pem'];
const VARIABLES = [
  ...['SSL_CERT_FILE', 'CURL_CA_BUNDLE', 'GIT_SSL_CAINFO'],
  ...allOf(({ toolchain }) => toolchain?.certificates),
];
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** What to add to a grant, so that its programs accept the proxy in place of a host. */
export interface ProxyTrust extends Pick<Grant, 'mounts' | 'env'> {
  /** For `Network.authorities`. */
  authorities: string;
}

/** The certificates of the authorities that the user trusts, those in `files`, and the proxy's own. */
export function authoritiesWith(files: string[]): string {
  const paths = [...SYSTEM_BUNDLES, ...VARIABLES.flatMap((name) => process.env[name] || []), ...files];
  // A file may hold a private key too, so only its certificates are taken.
  const found = paths.flatMap((path) => orElse(() => readFileSync(path, 'latin1'))?.match(CERTIFICATE) ?? []);
  const all = [AUTHORITY_PEM, ...rootCertificates, ...found];
  const byContent = new Map(all.map((pem) => [pem.replace(/\s/g, ''), pem.trim()]));
  return `${[...byContent.values()].join('\n')}\n`;
}

export function variablesNaming(bundle: string): Record<string, string> {
  return Object.fromEntries(VARIABLES.map((name) => [name, bundle]));
}

/** Writes those authorities into `folder`. */
export function trustProxy(folder: string, files: string[] = []): ProxyTrust {
  const [source, authorities] = [join(folder, 'authorities.pem'), authoritiesWith(files)];
  writeFileSync(source, authorities);
  return { authorities, mounts: [{ access: 'read', source, target: BUNDLE }], env: variablesNaming(BUNDLE) };
}
