import { once } from 'node:events';
import { copyFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { get } from 'node:https';
import { describe, expect, test } from 'vitest';
import { CondorClient, status } from '../../clients/node/index.ts';
import { makeCertificates } from '../support/certificates.ts';
import { condor, REFUND, scratchFolder, serveForTest } from '../support/condor.ts';
import { TRANSPORTS } from '../support/transports.ts';
import { COMPILE } from './held-calls.ts';

async function overGrpc(address, options) {
  const client = new CondorClient(address, options);
  try {
    return (await client.compile(REFUND)).ok;
  } catch (error) {
    return error.code;
  } finally {
    client.close();
  }
}

test('a token is required on every transport and for metrics, but not for health', async () => {
  const server = await serveForTest(['--token-file', 'token'], { cwd: scratchFolder({ token: 'sesame\n' }) });
  for (const { call } of TRANSPORTS) {
    const codeWith = async (authorization) =>
      (await call(server, 'Compile', REFUND, { headers: authorization && { authorization } })).code;
    for (const wrong of [undefined, 'Bearer', 'Bearer sesam', 'Bearer sesame2', 'Basic sesame', 'sesame']) {
      expect(await codeWith(wrong)).toBe('unauthenticated');
    }
    expect([await codeWith('Bearer sesame'), await codeWith('bearer sesame')]).toEqual(['ok', 'ok']);
  }
  expect(await overGrpc(server.grpc, { token: 'sesame' })).toBe(true);
  expect((await fetch(`${server.url}/metrics`)).status).toBe(401);
  expect((await fetch(`${server.url}/metrics`, { headers: { authorization: 'Bearer sesame' } })).status).toBe(200);
  expect((await fetch(`${server.url}/healthz`)).status).toBe(200);
});

describe('TLS', () => {
  /** Resolves to whether each listener answered. */
  async function reach(server, tls) {
    const local = (address) => address.replace('127.0.0.1', 'localhost');
    const overHttp = once(get(`https://${local(server.http)}/healthz`, { ...tls, agent: false }), 'response').then(
      ([response]) => response.resume().statusCode === 200,
      () => false,
    );
    return [(await overGrpc(local(server.grpc), { tls })) === true, await overHttp];
  }

  test('protects both listeners, and follows the files as they change', async () => {
    const folder = scratchFolder();
    const [first, second] = [makeCertificates(folder), makeCertificates(folder, 'second')];
    const server = await serveForTest(['--tls-cert', first.server.certFile, '--tls-key', first.server.keyFile]);
    expect(await reach(server, { ca: first.ca.cert })).toEqual([true, true]);
    expect(await overGrpc(server.grpc)).toBe(status.UNAVAILABLE);
    await expect(fetch(`${server.url}/healthz`)).rejects.toThrow();

    copyFileSync(second.server.certFile, first.server.certFile);
    await server.logged({ msg: 'tls.reload-failed' });
    expect(await reach(server, { ca: first.ca.cert })).toEqual([true, true]);

    copyFileSync(second.server.keyFile, first.server.keyFile);
    await server.logged({ msg: 'tls.reloaded' });
    expect(await reach(server, { ca: second.ca.cert })).toEqual([true, true]);
    expect(await reach(server, { ca: first.ca.cert })).toEqual([false, false]);
  });

  test('can require client certificates, of an authority that can be replaced', async () => {
    const folder = scratchFolder();
    const [ours, theirs] = [makeCertificates(folder), makeCertificates(folder, 'other')];
    const env = {
      CONDOR_TLS_CERT: ours.server.certFile,
      CONDOR_TLS_KEY: ours.server.keyFile,
      CONDOR_TLS_CLIENT_CA: ours.ca.certFile,
    };
    const server = await serveForTest([], { env });
    const reachAs = ({ cert, key } = {}) => reach(server, { ca: ours.ca.cert, cert, key });
    const healthcheck = async (...args) =>
      (await condor(['healthcheck', '--http', server.http, ...args], { env })).code;
    expect(await reachAs(ours.client)).toEqual([true, true]);
    expect(await reachAs(theirs.client)).toEqual([false, false]);
    expect(await reachAs()).toEqual([false, false]);
    expect(await healthcheck()).toBe(0);
    expect(await healthcheck('--tls-cert', theirs.server.certFile, '--client-cert', ours.server.certFile)).toBe(1);

    writeFileSync(ours.ca.certFile, theirs.ca.cert);
    await server.logged({ msg: 'tls.reloaded' });
    expect(await reachAs(ours.client)).toEqual([false, false]);
    expect(await reachAs(theirs.client)).toEqual([true, true]);
    expect(await healthcheck('--client-cert', theirs.client.certFile, '--client-key', theirs.client.keyFile)).toBe(0);
  });
});

describe('web pages', () => {
  async function ask(server, headers, method = 'POST') {
    const sent = request(server.url + COMPILE, {
      method,
      agent: false,
      headers: { 'content-type': 'application/json', ...headers },
    });
    const [response] = await once(sent.end(method === 'POST' ? JSON.stringify(REFUND) : undefined), 'response');
    return [response.resume().statusCode, response.headers['access-control-allow-origin']];
  }

  test('of another origin or under another name are refused', async () => {
    const server = await serveForTest();
    for (const host of ['site.example', 'localhost.example:7411', '127.0.0.1.example']) {
      expect(await ask(server, { host, origin: `http://${host}` })).toEqual([403, undefined]);
    }
    for (const origin of ['https://site.example', 'http://127.0.0.1:1', 'null']) {
      expect(await ask(server, { origin })).toEqual([403, undefined]);
      expect(await ask(server, { origin }, 'OPTIONS')).toEqual([403, undefined]);
    }
    for (const host of [server.http, 'localhost:8080', '[::1]:7411']) {
      expect(await ask(server, { host, origin: `http://${host}` })).toEqual([200, undefined]);
    }
  });

  test('may call from an origin that is listed', async () => {
    const server = await serveForTest(['--cors-origins', 'https://a.example, https://b.example/']);
    expect(await ask(server, { origin: 'https://b.example' }, 'OPTIONS')).toEqual([204, 'https://b.example']);
    expect(await ask(server, { origin: 'https://a.example' })).toEqual([200, 'https://a.example']);
    expect(await ask(server, { origin: 'https://c.example' })).toEqual([403, undefined]);
  });
});
