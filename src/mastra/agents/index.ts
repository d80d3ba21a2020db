export type { AgentCallOptions, TokenUsage, Turn } from './agent-call.ts';
export type { RoleAgent, RoleAgents, RoleBindings } from './bind-role-agents.ts';
export { bindRoleAgents, isRoleAgent, RoleNotImplementedError } from './bind-role-agents.ts';
export { callAgent } from './call-agent.ts';
export type { ModelEntry } from './models.ts';
export { type FirewallOptions, OutputBlockedError, runModelOutputFirewall } from './output-firewall.ts';
export { isPlainFormatter, type PlainFormatter, plainFormatter, type StepReport } from './plain-formatter.ts';
export { type OfferedTool, selectBudgetedTools, type ToolBudget } from './select-budgeted-tools.ts';
