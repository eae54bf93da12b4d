// The certificate authority that lets the proxy read a sandbox's TLS. Its key never leaves this process's memory.
import { createHash, generateKeyPairSync, type KeyObject, randomBytes, sign, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { createSecureContext, type SecureContext } from 'node:tls';
import { AsnConvert, OctetString } from '@peculiar/asn1-schema';
import * as x509 from '@peculiar/asn1-x509';
import { Recent } from '../../util/recent.ts';
import { DAY_MS } from '../../util/timers.ts';

const ECDSA_WITH_SHA256 = new x509.AlgorithmIdentifier({ algorithm: '1.2.840.10045.4.3.2' });
const COMMON_NAME = '2.5.4.3';
const NAME = 'Assay sandbox proxy';
const newKeys = () => generateKeyPairSync('ec', { namedCurve: 'P-256' });
const [authorityKeys, serverKeys] = [newKeys(), newKeys()];
const keyId = createHash('sha256').update(derOf(authorityKeys.publicKey)).digest().subarray(0, 20);
const contexts = new Recent<SecureContext>(64);

export const AUTHORITY_PEM = issue(NAME, authorityKeys.publicKey, [
  extension(x509.id_ce_basicConstraints, new x509.BasicConstraints({ cA: true }), true),
  extension(x509.id_ce_keyUsage, new x509.KeyUsage(x509.KeyUsageFlags.keyCertSign), true),
  extension(x509.id_ce_subjectKeyIdentifier, new x509.SubjectKeyIdentifier(keyId)),
]);

/** What the proxy presents in that host's name. */
export function contextFor(host: string): Promise<SecureContext> {
  return contexts.get(host, async () => {
    // Through a proxy, some clients take a host that is named by its address for localhost.
    const names = isIP(host) ? [{ iPAddress: host }, { dNSName: 'localhost' }] : [{ dNSName: host }];
    const issuer = new x509.AuthorityKeyIdentifier({ keyIdentifier: new x509.KeyIdentifier(keyId) });
    const cert = issue(`${NAME} server`, serverKeys.publicKey, [
      extension(
        x509.id_ce_subjectAltName,
        new x509.SubjectAlternativeName(names.map((name) => new x509.GeneralName(name))),
      ),
      extension(x509.id_ce_extKeyUsage, new x509.ExtendedKeyUsage([x509.id_kp_serverAuth])),
      extension(x509.id_ce_authorityKeyIdentifier, issuer),
    ]);
    return createSecureContext({ cert, key: serverKeys.privateKey.export({ type: 'pkcs8', format: 'pem' }) });
  });
}

function issue(subject: string, key: KeyObject, extensions: x509.Extension[]): string {
  const day = (offset: number) => new Date(Date.now() + offset * DAY_MS);
  const tbsCertificate = new x509.TBSCertificate({
    version: x509.Version.v3,
    // The first byte keeps it positive.
    serialNumber: Uint8Array.of(1, ...randomBytes(15)).buffer,
    signature: ECDSA_WITH_SHA256,
    issuer: nameOf(NAME),
    subject: nameOf(subject),
    validity: new x509.Validity({ notBefore: day(-1), notAfter: day(3650) }),
    subjectPublicKeyInfo: AsnConvert.parse(derOf(key), x509.SubjectPublicKeyInfo),
    extensions: new x509.Extensions(extensions),
  });
  const signature = sign('sha256', Buffer.from(AsnConvert.serialize(tbsCertificate)), authorityKeys.privateKey);
  const signed = { signatureAlgorithm: ECDSA_WITH_SHA256, signatureValue: Uint8Array.from(signature).buffer };
  const der = AsnConvert.serialize(new x509.Certificate({ tbsCertificate, ...signed }));
  return new X509Certificate(Buffer.from(der)).toString();
}

function extension(extnID: string, value: object, critical = false): x509.Extension {
  return new x509.Extension({ extnID, critical, extnValue: new OctetString(AsnConvert.serialize(value)) });
}

function nameOf(utf8String: string): x509.Name {
  const part = new x509.AttributeTypeAndValue({ type: COMMON_NAME, value: new x509.AttributeValue({ utf8String }) });
  return new x509.Name([new x509.RelativeDistinguishedName([part])]);
}

function derOf(key: KeyObject): Buffer {
  return key.export({ type: 'spki', format: 'der' });
}
