import { createPrivateKey, generateKeyPairSync, randomBytes, sign, X509Certificate } from 'node:crypto';
import { isIPv4 } from 'node:net';
import { DAY } from '../../lib/formats/time';

/** Node reads certificates but cannot issue them, so this writes the little DER that the lab needs (RFC 5280). */

export interface Certificate {
  commonName: string;
  /** PEM. */
  cert: string;
  /** PEM. */
  key: string;
}

interface Request {
  commonName: string;
  /** Kubernetes reads it as the user's group. Not for authorities. */
  organisation?: string;
  hosts?: string[];
  authority?: boolean;
  /** Self-signed without one. */
  issuer?: Certificate;
  notAfter?: Date;
}

const hex = (bytes: string): Buffer => Buffer.from(bytes, 'hex');

function der(tag: number, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat(parts);
  const size = body.length;
  const length = size < 128 ? [size] : size < 256 ? [0x81, size] : [0x82, size >> 8, size & 0xff];
  return Buffer.concat([Buffer.from([tag, ...length]), body]);
}

const sequence = (...parts: Buffer[]): Buffer => der(0x30, ...parts);
const oid = (bytes: string): Buffer => der(0x06, hex(bytes));
const TRUE = hex('0101ff');
const VERSION_3 = hex('a003020102');
const ECDSA_WITH_SHA256 = sequence(oid('2a8648ce3d040302'));
const COMMON_NAME = oid('550403');
const ORGANISATION = oid('55040a');
const BASIC_CONSTRAINTS = oid('551d13');
const SUBJECT_ALT_NAME = oid('551d11');

const attribute = (type: Buffer, value: string): Buffer => der(0x31, sequence(type, der(0x0c, Buffer.from(value))));
const utcTime = (date: Date): Buffer =>
  der(0x17, Buffer.from(`${date.toISOString().replace(/\D/g, '').slice(2, 14)}Z`));
const altName = (host: string): Buffer =>
  isIPv4(host) ? der(0x87, Buffer.from(host.split('.').map(Number))) : der(0x82, Buffer.from(host));

export function issueCertificate(request: Request): Certificate {
  const { commonName, organisation, hosts = [], authority, issuer } = request;
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const notAfter = request.notAfter ?? new Date(Date.now() + 365 * DAY);
  const extensions = [sequence(BASIC_CONSTRAINTS, TRUE, der(0x04, authority ? sequence(TRUE) : sequence()))];
  if (hosts.length > 0) extensions.push(sequence(SUBJECT_ALT_NAME, der(0x04, sequence(...hosts.map(altName)))));
  const body = sequence(
    VERSION_3,
    der(0x02, hex('01'), randomBytes(8)),
    ECDSA_WITH_SHA256,
    sequence(attribute(COMMON_NAME, issuer?.commonName ?? commonName)),
    sequence(utcTime(new Date(Math.min(Date.now(), notAfter.getTime()) - DAY)), utcTime(notAfter)),
    sequence(...(organisation ? [attribute(ORGANISATION, organisation)] : []), attribute(COMMON_NAME, commonName)),
    publicKey.export({ type: 'spki', format: 'der' }),
    der(0xa3, sequence(...extensions)),
  );
  const signature = sign('sha256', body, issuer ? createPrivateKey(issuer.key) : privateKey);
  return {
    commonName,
    cert: new X509Certificate(sequence(body, ECDSA_WITH_SHA256, der(0x03, hex('00'), signature))).toString(),
    key: privateKey.export({ type: 'sec1', format: 'pem' }).toString(),
  };
}
