export const REDACTED = '[redacted]';

/** Removes the user and password from every URL in the text; an ssh user alone is no secret. */
export const redactUrls = (value: string): string =>
  value.replace(/(:\/\/)([^\s/]{1,2048})@/g, (whole, slashes: string, userinfo: string, at: number) =>
    value.endsWith('ssh', at) && !userinfo.includes(':') ? whole : slashes,
  );

/** Free text from a cluster or from git, made safe to keep. */
export const redactText = (value: string): string => redactUrls(value);
