// A shop with two orders, as an MCP server on standard input and output. It keeps nothing and pays nobody.
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const ORDERS = [
  { id: 1042, damaged: true, total: { cents: 4900, currency: 'EUR' } },
  { id: 1043, damaged: false, total: { cents: 1250, currency: 'EUR' } },
];

const answer = (result) => ({ content: [{ type: 'text', text: JSON.stringify(result) }], structuredContent: result });

serveStdio(() => {
  const server = new McpServer({ name: 'shop', version: '1.0.0' });

  server.registerTool(
    'orders.get',
    {
      description: 'Looks up one order.',
      annotations: { readOnlyHint: true },
      inputSchema: z.object({ id: z.int() }),
      outputSchema: z.object({
        id: z.int(),
        damaged: z.boolean(),
        total: z.object({ cents: z.int(), currency: z.string() }),
      }),
    },
    ({ id }) => {
      const order = ORDERS.find((each) => each.id === id);
      if (!order) throw new Error(`There is no order ${id}.`);
      return answer(order);
    },
  );

  server.registerTool(
    'payments.refund',
    {
      description: 'Pays an amount back to the customer.',
      // This is what makes Condor ask before each call.
      annotations: { destructiveHint: true },
      inputSchema: z.object({ cents: z.int().min(1), note: z.string().optional() }),
      outputSchema: z.object({ refundId: z.string() }),
    },
    ({ cents }) => answer({ refundId: `refund-of-${cents}-cents` }),
  );

  return server;
});
