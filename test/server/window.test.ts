import { once } from 'node:events';
import { connect } from 'node:http2';
import { expect, onTestFinished, test } from 'vitest';
import { serveForTest } from '../support/condor.ts';

test('after its first call, a gRPC connection may send a whole catalog without waiting', async () => {
  const { grpc } = await serveForTest();
  const session = connect(`http://${grpc}`);
  onTestFinished(() => session.destroy());
  const call = session.request({
    ':method': 'POST',
    ':path': '/condor.v1.CompilerService/GetPlanSchema',
    'content-type': 'application/grpc',
  });
  await once(call.end(Buffer.alloc(5)).resume(), 'close');
  expect(session.remoteSettings.initialWindowSize).toBe(2 ** 20);
  expect(session.state.remoteWindowSize).toBeGreaterThan(2 ** 19);
});
