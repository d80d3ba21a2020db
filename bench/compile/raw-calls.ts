// Calls whose requests are encoded beforehand and whose responses are not decoded, so the client takes little CPU.
import { Agent, request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { create, type DescMethod, toBinary } from '@bufbuild/protobuf';
import { Client, credentials } from '@grpc/grpc-js';

/** Makes a fresh request, and returns the call. */
export type Caller = () => () => Promise<unknown>;

const same = (bytes: Buffer): Buffer => bytes;
/** Field 1, `ok`, set to true; in a health check, SERVING. */
const isOk = (reply: Buffer | undefined): boolean => reply?.[0] === 8 && reply[1] === 1;

function encode({ input }: DescMethod, texts: Record<string, string>): Buffer {
  const fields = Object.entries(texts).map(([name, value]) => [name, { kind: { case: 'stringValue', value } }]);
  return Buffer.from(toBinary(input, create(input, Object.fromEntries(fields))));
}

export function rawCalls(addresses: { grpc: string; http: string }) {
  const client = new Client(addresses.grpc, credentials.createInsecure(), { 'grpc.max_receive_message_length': -1 });
  const agent = new Agent({ keepAlive: true });
  const pathOf = ({ parent, name }: DescMethod): string => `/${parent.typeName}/${name}`;

  const unary = (path: string, body: Buffer) => () =>
    new Promise((resolve, reject) => {
      client.makeUnaryRequest(path, same, same, body, (error, reply) =>
        isOk(reply) ? resolve(reply) : reject(error ?? new Error(`${path} did not answer ok.`)),
      );
    });

  const post = (path: string, type: string, body: Buffer) => async () => {
    const reply = await new Promise<Buffer>((resolve, reject) => {
      const options = { method: 'POST', agent, headers: { 'content-type': type } };
      request(`http://${addresses.http}${path}`, options, (response) => resolve(buffer(response)))
        .on('error', reject)
        .end(body);
    });
    if (!isOk(reply) && !reply.subarray(0, 12).includes('"ok":true')) throw new Error(`${path} did not answer ok.`);
  };

  return {
    health: (() => unary('/grpc.health.v1.Health/Check', Buffer.alloc(0))) satisfies Caller,
    grpc:
      (method: DescMethod, make: () => Record<string, string>): Caller =>
      () =>
        unary(pathOf(method), encode(method, make())),
    binary:
      (method: DescMethod, make: () => Record<string, string>): Caller =>
      () =>
        post(pathOf(method), 'application/proto', encode(method, make())),
    json:
      (method: DescMethod, make: () => object): Caller =>
      () =>
        post(pathOf(method), 'application/json', Buffer.from(JSON.stringify(make()))),
    close(): void {
      client.close();
      agent.destroy();
    },
  };
}
