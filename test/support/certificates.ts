import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Makes an authority in `folder`, with a certificate for a server on loopback and one for a client. */
export function makeCertificates(folder: string, name = 'first') {
  const make = (role: string, ...more: string[]) => {
    const [certFile, keyFile] = ['crt', 'key'].map((ending) => join(folder, `${name}-${role}.${ending}`)) as [
      string,
      string,
    ];
    const args = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'.split(' ');
    execFileSync('openssl', [...args, '-subj', `/CN=${name}-${role}`, '-out', certFile, '-keyout', keyFile, ...more], {
      stdio: 'pipe',
    });
    return { certFile, keyFile, cert: readFileSync(certFile, 'utf8'), key: readFileSync(keyFile, 'utf8') };
  };
  const ca = make('ca');
  const signed = ['-CA', ca.certFile, '-CAkey', ca.keyFile, '-addext', 'basicConstraints=CA:FALSE'];
  const server = make('server', ...signed, '-addext', 'subjectAltName=DNS:localhost,IP:127.0.0.1');
  return { ca, server, client: make('client', ...signed) };
}
