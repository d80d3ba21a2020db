export type { BoundTool, BoundTools, ToolCallContext, ToolDefinition, ToolFunction, Tools } from './bind-tools.ts';
export { asksApproval, bindTools } from './bind-tools.ts';
export type { CallFailure, CallResult } from './call-result.ts';
export { callTool } from './call-tool.ts';
export { catalogOf } from './catalog-of.ts';
