import { fromJson, toJson } from '@bufbuild/protobuf';
import { Code, createClient } from '@connectrpc/connect';
import { createConnectTransport, createGrpcTransport, createGrpcWebTransport } from '@connectrpc/connect-node';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { CompilerService, CondorClient } from '../../clients/node/index.ts';
import { startCondor, type TestServer } from '../support/condor.ts';
import { methodNamed } from '../support/transports.ts';
import { outcomeInLibrary, readFixtures } from './library.ts';

let server: TestServer;
let ourClient: CondorClient;
beforeAll(async () => {
  server = await startCondor();
  ourClient = new CondorClient(server.grpc);
});
afterAll(async () => {
  ourClient.close();
  await server.stop();
});

async function outcomeOf(method, call) {
  try {
    return { response: toJson(method.output, await call, { alwaysEmitImplicit: true }) };
  } catch (error) {
    if (error.code === Code.InvalidArgument) return { error: 'INVALID_ARGUMENT' };
    throw error;
  }
}

const through = (makeTransport) => (fixture) => {
  const method = methodNamed(fixture.method);
  const client = createClient(CompilerService, makeTransport());
  return outcomeOf(method, client[method.localName](fromJson(method.input, fixture.request)));
};
const http = (useBinaryFormat) => ({ baseUrl: server.url, httpVersion: '1.1', useBinaryFormat });

const WAYS = {
  library: outcomeInLibrary,
  gRPC: through(() => createGrpcTransport({ baseUrl: `http://${server.grpc}` })),
  'Connect JSON': through(() => createConnectTransport(http(false))),
  'Connect binary': through(() => createConnectTransport(http(true))),
  'gRPC-Web': through(() => createGrpcWebTransport(http(true))),
  'gRPC-Web JSON': through(() => createGrpcWebTransport(http(false))),
  'the Node client': ({ method: name, request: { plan, catalog, context, ...messages } }) => {
    const method = methodNamed(name);
    return outcomeOf(
      method,
      ourClient[method.localName]({ ...fromJson(method.input, messages), plan, catalog, context }),
    );
  },
};

const fixtures = readFixtures();

describe.each(fixtures)('$name', ({ fixture }) => {
  const { response, error } = fixture;
  test.each(Object.keys(WAYS))('through %s', async (way) => {
    expect(await WAYS[way](fixture), 'If the change is meant, run: npm run update-contract').toEqual({
      response,
      error,
    });
  });
});

test('every RPC has a fixture that is answered and one that is refused', () => {
  const covered = new Set(fixtures.map(({ fixture }) => `${fixture.method} ${fixture.error ?? 'OK'}`));
  for (const { name } of CompilerService.methods) {
    expect([...covered]).toEqual(expect.arrayContaining([`${name} OK`, `${name} INVALID_ARGUMENT`]));
  }
});
