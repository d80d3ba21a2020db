version: v2
clean: true
inputs:
  - directory: .
  # Reflection describes the health service too.
  - directory: node_modules/grpc-health-check/proto
plugins:
  - local: protoc-gen-es
    out: src/gen
    opt: [target=ts, import_extension=ts, erasable_syntax=true]
