// Calls a server in each wire format, with bytes of the test's own making, and reads the answer with stock clients' rules.
import { once } from 'node:events';
import { connect } from 'node:http2';
import { buffer } from 'node:stream/consumers';
import { type DescMethod, fromBinary, fromJson, type JsonValue, toBinary, toJson } from '@bufbuild/protobuf';
import { codeToString } from '@connectrpc/connect/protocol-connect';
import { CompilerService } from '../../src/gen/condor/v1/compiler_pb.ts';

export interface Target {
  readonly grpc: string;
  readonly http: string;
}

/** `code` is "ok" or a Connect code such as "invalid_argument". */
export interface Answer {
  readonly code: string;
  readonly message?: string;
  // biome-ignore lint/suspicious/noExplicitAny: tests read any field of it
  readonly response?: any;
  readonly requestId?: string;
}

export interface RawOptions {
  readonly headers?: Record<string, string>;
  /** The bytes are in this encoding. */
  readonly encoding?: string;
}

type Send = (target: Target, method: DescMethod, bytes: Uint8Array, options?: RawOptions) => Promise<Answer>;

export const methodNamed = (name: string) =>
  CompilerService.methods.find((method) => method.name === name) as DescMethod;
const pathOf = (method: DescMethod) => `/${CompilerService.typeName}/${method.name}`;

export function envelope(bytes: Uint8Array, compressed = false): Buffer<ArrayBuffer> {
  const head = Buffer.of(Number(compressed), 0, 0, 0, 0);
  head.writeUInt32BE(bytes.length, 1);
  return Buffer.concat([head, bytes]);
}

const decoded = (method: DescMethod, bytes: Uint8Array) =>
  toJson(method.output, fromBinary(method.output, bytes), { alwaysEmitImplicit: true });

function grpcAnswer(method: DescMethod, fields: Record<string, unknown>, message: Uint8Array): Answer {
  const requestId = fields['x-request-id'] as string;
  const status = Number(fields['grpc-status']);
  if (status === 0) return { code: 'ok', response: decoded(method, message), requestId };
  return { code: codeToString(status), message: decodeURIComponent(`${fields['grpc-message']}`), requestId };
}

const grpc: Send = async (target, method, bytes, { headers, encoding } = {}) => {
  const session = connect(`http://${target.grpc}`);
  try {
    await once(session, 'connect');
    const stream = session.request({
      ':method': 'POST',
      ':path': pathOf(method),
      'content-type': 'application/grpc',
      te: 'trailers',
      ...(encoding && { 'grpc-encoding': encoding }),
      ...headers,
    });
    const fields = {};
    const chunks: Buffer[] = [];
    for (const event of ['response', 'trailers']) stream.on(event, (more) => Object.assign(fields, more));
    await once(
      stream.on('data', (chunk: Buffer) => chunks.push(chunk)).end(envelope(bytes, encoding !== undefined)),
      'end',
    );
    return grpcAnswer(method, fields, Buffer.concat(chunks).subarray(5));
  } finally {
    session.destroy();
  }
};

function post(target: Target, method: DescMethod, body: Uint8Array, headers: Record<string, string>) {
  return fetch(`http://${target.http}${pathOf(method)}`, {
    method: 'POST',
    headers,
    body: body as Uint8Array<ArrayBuffer>,
  });
}

const connectAs =
  (type: string): Send =>
  async (target, method, bytes, { headers, encoding } = {}) => {
    const reply = await post(target, method, bytes, {
      'content-type': type,
      ...(encoding && { 'content-encoding': encoding }),
      ...headers,
    });
    const requestId = reply.headers.get('x-request-id') ?? undefined;
    if (!reply.ok) return { ...((await reply.json()) as Answer), requestId };
    const response = type === 'application/json' ? await reply.json() : decoded(method, await reply.bytes());
    return { code: 'ok', response, requestId };
  };

const grpcWeb: Send = async (target, method, bytes, { headers, encoding } = {}) => {
  const reply = await post(target, method, envelope(bytes, encoding !== undefined), {
    'content-type': 'application/grpc-web+proto',
    ...(encoding && { 'grpc-encoding': encoding }),
    ...headers,
  });
  const body = await buffer(reply.body ?? []);
  const trailerStart = body[0] === 0 ? 5 + body.readUInt32BE(1) : 0;
  const trailers = body
    .toString('utf8', trailerStart + 5)
    .trim()
    .split('\r\n')
    .map((line) => line.split(/: ?(.*)/));
  return grpcAnswer(method, Object.fromEntries([...reply.headers, ...trailers]), body.subarray(5, trailerStart));
};

function transport(name: string, send: Send, binary: boolean) {
  const encode = (method: DescMethod, request: unknown) =>
    binary
      ? toBinary(method.input, fromJson(method.input, request as JsonValue, { recursionLimit: 5000 }))
      : Buffer.from(JSON.stringify(request));
  return {
    name,
    binary,
    /** Takes a request as the JSON of its message. */
    encode: (rpc: string, request: unknown) => encode(methodNamed(rpc), request),
    send: (target: Target, rpc: string, bytes: Uint8Array, options?: RawOptions) =>
      send(target, methodNamed(rpc), bytes, options),
    call: (target: Target, rpc: string, request: unknown, options?: RawOptions) =>
      send(target, methodNamed(rpc), encode(methodNamed(rpc), request), options),
  };
}

export const GRPC = transport('gRPC', grpc, true);
export const CONNECT_JSON = transport('Connect JSON', connectAs('application/json'), false);
export const TRANSPORTS = [
  GRPC,
  CONNECT_JSON,
  transport('Connect binary', connectAs('application/proto'), true),
  transport('gRPC-Web', grpcWeb, true),
];
