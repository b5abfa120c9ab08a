/** Any failure of a request. Its message never holds a credential. */
export class KubeError extends Error {
  constructor(
    /** The HTTP status, or 0 when the server gave none. */
    readonly status: number,
    /** The server's reason (`Forbidden`, `Expired`); with status 0, a Node error code or `Timeout` or `Aborted`. */
    readonly reason: string,
    message: string,
    /** Seconds that the server asked us to wait. */
    readonly retryAfter: number | null = null,
  ) {
    super(message);
    this.name = 'KubeError';
  }
}

export const hasStatus = (error: unknown, ...statuses: number[]): error is KubeError =>
  error instanceof KubeError && statuses.includes(error.status);

export function asKubeError(error: unknown): KubeError {
  if (error instanceof KubeError) return error;
  if (!(error instanceof Error)) return new KubeError(0, 'Unknown', String(error));
  const { code } = error as NodeJS.ErrnoException;
  return new KubeError(0, code ?? error.name, error.message.trim() || (code ?? error.name));
}
