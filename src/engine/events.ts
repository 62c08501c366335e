export type StepResult =
  'applied' | 'unchanged' | 'done' | 'validated' | 'destroyed' | 'handed-over' | 'skipped' | 'failed' | 'interrupted';
export type ResourceAction = 'created' | 'updated' | 'adopted' | 'tagged' | 'deleted' | 'failed';

/** All that a long command tells. docs/events.md describes each type. */
export type Event =
  | { type: 'step-started'; step: string; stage?: string | undefined; after?: string[] | undefined }
  | { type: 'step-waiting'; step: string; what: string }
  | { type: 'step-finished'; step: string; stage?: string | undefined; result: StepResult; seconds: number }
  | { type: 'resource-started'; step: string; resource: string; after?: string[]; at?: string | undefined }
  | { type: 'resource'; step: string; action: ResourceAction; resource: string; at?: string | undefined }
  | { type: 'message'; level: 'debug' | 'info' | 'warn'; message: string; step?: string }
  | {
      type: 'summary';
      message: string;
      seconds: number;
      stages: Record<string, number>;
      access?: Access | undefined;
      timeline?: string | undefined;
    }
  | { type: 'gathered'; bundle: string; causes: { problem: string; next: string }[] }
  | { type: 'error'; exitCode: number; message: string; next?: string | undefined; timeline?: string | undefined };

/** How to get into a finished cluster. The last two are paths. */
export interface Access {
  consoleUrl?: string | undefined;
  kubeconfig: string;
  kubeadminPassword: string;
}

export type Emit = (event: Event) => void;
