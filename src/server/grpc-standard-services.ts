import { type DescFile, toBinary } from '@bufbuild/protobuf';
import { FileDescriptorProtoSchema } from '@bufbuild/protobuf/wkt';
import type { Server } from '@grpc/grpc-js';
import { ReflectionService } from '@grpc/reflection';
import { HealthImplementation } from 'grpc-health-check';
import { CompilerService } from '../gen/condor/v1/compiler_pb.ts';
import { Health } from '../gen/health/v1/health_pb.ts';

export const HEALTH_PATH = `/${Health.typeName}/`;

/** The server as a whole, and its one service. */
const CHECKED = ['', CompilerService.typeName];

/** Adds gRPC's health and reflection services. Returns a function that turns health to NOT_SERVING. */
export function addStandardServices(server: Server): () => void {
  const health = new HealthImplementation(Object.fromEntries(CHECKED.map((name) => [name, 'SERVING'])));
  health.addToServer(server);

  const files = new Set<DescFile>([CompilerService.file, Health.file]);
  for (const file of files) for (const imported of file.dependencies) files.add(imported);
  const fileDescriptorProtos = [...files].map((file) => Buffer.from(toBinary(FileDescriptorProtoSchema, file.proto)));
  new ReflectionService({
    all: { format: 'Protocol Buffer 3 DescriptorProto', type: {}, fileDescriptorProtos },
  }).addToServer(server);

  return () => {
    for (const name of CHECKED) health.setStatus(name, 'NOT_SERVING');
  };
}
