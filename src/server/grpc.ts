import { type DescMethod, toBinary } from '@bufbuild/protobuf';
import { Code } from '@connectrpc/connect';
import {
  Metadata,
  Server,
  ServerCredentials,
  ServerInterceptingCall,
  type ServerInterceptingCallInterface,
  type ServerInterceptor,
  status,
} from '@grpc/grpc-js';
import { LIMITS } from '../diagnostics/limits.ts';
import { CompilerService } from '../gen/condor/v1/compiler_pb.ts';
import { Call, type Service } from './call.ts';
import { decodeBinary } from './decode-binary.ts';
import { addStandardServices, HEALTH_PATH } from './grpc-standard-services.ts';
import type { Response } from './handlers.ts';
import type { Protocol } from './listener.ts';
import { malformed, type Refusal, tooLarge } from './refusal.ts';

const STREAMS_PER_CONNECTION = 128;
const IDLE_CONNECTION_MS = 5 * 60_000;

const METHODS = new Map(
  CompilerService.methods.map((method) => [`/${CompilerService.typeName}/${method.name}`, method]),
);

export interface GrpcProtocol extends Protocol {
  reportNotServing(): void;
  /** Tells clients to start no more calls on their connections. */
  goAway(): void;
}

export function grpcProtocol(service: Service): GrpcProtocol {
  const server = new Server({
    'grpc.enable_channelz': 0,
    'grpc.max_receive_message_length': LIMITS.requestBytes,
    'grpc.max_concurrent_streams': STREAMS_PER_CONNECTION,
    'grpc.max_connection_idle_ms': IDLE_CONNECTION_MS,
    // A peer that stalls before or within its headers cannot answer a ping either.
    'grpc.keepalive_time_ms': service.config.callTimeout,
    'grpc.keepalive_timeout_ms': service.config.callTimeout,
    interceptors: [interceptor(service)],
  });
  for (const [path, { output }] of METHODS) {
    const serialize = (response: Response) => asBuffer(toBinary(output, response));
    // The interceptor answers, as only it can refuse a call before its body is read. It decodes too, because grpc-js
    // would report malformed bytes as INTERNAL.
    server.register(
      path,
      () => {},
      serialize,
      (bytes) => bytes,
      'unary',
    );
  }
  const reportNotServing = addStandardServices(server);
  const injector = server.createConnectionInjector(ServerCredentials.createInsecure());
  return { alpn: 'h2', accept: injector.injectConnection, goAway: injector.destroy, reportNotServing };
}

function interceptor(service: Service): ServerInterceptor {
  return ({ path }, stream) => {
    const method = METHODS.get(path);
    if (method !== undefined)
      return new ServerInterceptingCall(stream, { start: () => serveCall(service, method, stream) });
    return new ServerInterceptingCall(stream, {
      start: (next) =>
        next({
          onReceiveMetadata(metadata, proceed) {
            const refusal = path.startsWith(HEALTH_PATH)
              ? undefined
              : service.admission.checkToken(first(metadata, 'authorization'));
            if (refusal === undefined) proceed(metadata);
            else stream.sendStatus(statusOf(refusal));
          },
        }),
    });
  };
}

function serveCall(service: Service, method: DescMethod, stream: ServerInterceptingCallInterface): void {
  let call: Call | undefined;
  let body: Buffer | undefined;
  const refuse = (refusal: Refusal) => stream.sendStatus(statusOf(refusal));

  // grpc-js sends some statuses itself, past all interceptors. They too are to be clear, logged and counted.
  const sendStatus = stream.sendStatus.bind(stream);
  stream.sendStatus = (given) => {
    const { code, details } = reworded(given.code, given.details) ?? given;
    const metadata = new Metadata();
    if (call !== undefined) metadata.set('x-request-id', call.requestId);
    sendStatus({ code, details, metadata });
    call?.end(code as number);
  };

  stream.start({
    onReceiveMetadata(metadata) {
      call = new Call(service, {
        method,
        protocol: 'grpc',
        deadline: Number(stream.getDeadline()),
        header: (name) => first(metadata, name),
        respond: (response) => stream.sendMessage(response, () => stream.sendStatus({ code: status.OK, details: '' })),
        refuse,
      });
      if (call.admit()) stream.startRead();
    },
    onReceiveMessage(bytes: Buffer) {
      if (body !== undefined) return refuse(malformed('it holds more than one message'));
      body = bytes;
      stream.startRead();
    },
    onReceiveHalfClose() {
      // A caller that goes away half-closes too. By its turn, the call is known to be cancelled.
      call?.answer(() => {
        if (body === undefined) throw malformed('it holds no whole message');
        return decodeBinary(method.input, body);
      });
    },
    onCancel: () => call?.end(Code.Canceled),
  });
}

/** Those of grpc-js's own statuses that are unclear, or blame the server for the caller's mistake. */
function reworded(code: status, details: string) {
  if (code === status.RESOURCE_EXHAUSTED && details.startsWith('Received message')) return statusOf(tooLarge());
  if (code !== status.INTERNAL) return undefined;
  if (details.startsWith('Failed to decompress')) return statusOf(malformed('it cannot be decompressed'));
  if (details.startsWith('Invalid grpc-timeout')) return statusOf(malformed('its grpc-timeout is not a time'));
  return undefined;
}

function statusOf({ code, message }: Refusal) {
  return { code: code as number as status, details: message };
}

function first(metadata: Metadata, name: string): string | undefined {
  return metadata.get(name)[0]?.toString();
}

function asBuffer({ buffer, byteOffset, byteLength }: Uint8Array): Buffer {
  return Buffer.from(buffer, byteOffset, byteLength);
}
