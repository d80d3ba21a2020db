export type { TokenUsage } from './agent-call.ts';
export type { RoleAgent, RoleAgents, RoleBindings } from './bind-role-agents.ts';
export { bindRoleAgents, isRoleAgent, RoleNotImplementedError } from './bind-role-agents.ts';
export { callAgent } from './call-agent.ts';
export type { ModelEntry } from './models.ts';
export { OutputBlockedError, runModelOutputFirewall } from './output-firewall.ts';
export { isPlainFormatter, type PlainFormatter, plainFormatter } from './plain-formatter.ts';
export { selectBudgetedTools } from './select-budgeted-tools.ts';
