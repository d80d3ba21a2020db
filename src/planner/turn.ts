import type { RequestContext } from '@mastra/core/request-context';

export interface HistoryMessage {
  readonly role: string;
  readonly content: string;
}

/** What the planning model is asked about. */
export interface Conversation {
  /** The user's own words. */
  readonly message: string;
  /** Oldest first, without `message`. */
  readonly history?: readonly HistoryMessage[];
  /** What the plan reads as `{{input.name}}`. The planning model is told its keys, never its values. */
  readonly input?: unknown;
  readonly requestContext?: RequestContext;
  readonly abortSignal?: AbortSignal;
}

export interface Turn extends Conversation {
  /** Without one, the turn never shares a run. */
  readonly sessionId?: string;
  readonly flowKey?: string;
  /** The `medicalMode` that the session's last turn returned. */
  readonly sessionMedicalMode?: boolean;
  /** The tools to offer the model. By default all. */
  readonly candidateToolIds?: readonly string[];
}
