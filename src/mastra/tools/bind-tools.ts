import type { Mastra } from '@mastra/core/mastra';
import type { RequestContext } from '@mastra/core/request-context';

/** The second argument of a tool. An MCP server gets the key as `_meta["condor/idempotencyKey"]`. */
export interface ToolCallContext {
  /** The same for each attempt at one call, and different for every other call. */
  readonly idempotencyKey: string;
  readonly abortSignal?: AbortSignal;
  readonly requestContext?: RequestContext;
  readonly mastra?: Mastra;
}

// Written as a method, so that a function may declare the arguments that its schema promises.
export type ToolFunction = { call(args: { [name: string]: unknown }, context: ToolCallContext): unknown }['call'];

/** A Mastra tool, a tool of @mastra/mcp, or any object with `execute` and the fields of a catalog entry. */
export interface ToolDefinition {
  readonly id?: string;
  readonly description?: string;
  /** Zod, any Standard Schema, or JSON Schema. */
  readonly inputSchema?: unknown;
  readonly outputSchema?: unknown;
  readonly execute?: (args: never, context: never) => unknown;
  readonly requireApproval?: unknown;
  /** The AI SDK's name for `requireApproval`. */
  readonly needsApproval?: unknown;
  readonly suspendSchema?: unknown;
  readonly mcp?: { readonly annotations?: object };
  readonly mcpMetadata?: object;
  readonly effect?: 'read' | 'write' | 'destructive';
  readonly approval?: boolean;
  readonly costCents?: number;
  readonly idempotent?: boolean;
  readonly timeoutMs?: number;
  readonly retries?: number;
}

export interface BoundTool {
  readonly id: string;
  readonly definition: ToolDefinition;
  readonly execute: ToolFunction;
}

export type BoundTools = ReadonlyMap<string, BoundTool>;

type LiveTool = ToolDefinition | ToolFunction;

/** In a record the key is the tool's id, as for a Mastra agent. In a list it is its `id`, or a function's name. */
export type Tools = Readonly<Record<string, LiveTool>> | readonly LiveTool[] | BoundTools;

/** Brings tools of any kind to one form, by id. Tools that are already bound are returned as they are. */
export function bindTools(tools: Tools = []): BoundTools {
  if (tools instanceof Map) return tools;
  const bound = new Map<string, BoundTool>();
  for (const [key, tool] of Object.entries(tools as Record<string, LiveTool>)) {
    const definition = typeof tool === 'function' ? { id: tool.name, execute: tool } : tool;
    const id = Array.isArray(tools) ? definition?.id : key;
    if (!id) throw new TypeError(`The tool at index ${key} has no id. Give it one, or pass the tools as a record.`);
    if (bound.has(id)) throw new TypeError(`Two tools have the id "${id}".`);
    if (typeof definition?.execute !== 'function') {
      throw new TypeError(`The tool "${id}" cannot be called: it is not a function and has no "execute".`);
    }
    bound.set(id, { id, definition, execute: definition.execute.bind(definition) as ToolFunction });
  }
  return bound;
}
