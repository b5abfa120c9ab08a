const VOLATILE: [RegExp, string][] = [
  [/\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z| ?[+-]\d\d:?\d\d)?/g, '<time>'],
  [/\/tmp\/[^\s/'":]{1,300}/g, '<tmp>'],
  [/\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b/gi, '<id>'],
  [/\b((?:request|trace|correlation|host|ray)[-_ ]?id["']?[:= ]{1,3}["']?)[\w+/=:-]{4,200}/gi, '$1<id>'],
  [/\b(u?u?id["']?[:= ]{1,3}["']?)(?=[\w-]{0,64}\d)[\w-]{1,128}/gi, '$1<id>'],
  // The local end of a connection.
  [/:\d{4,5}->/g, ':<port>->'],
  // The suffixes that Kubernetes generates hold no vowels.
  [/(?:-[bcdfghj-np-tv-z24-9]{8,10})?-(?=[a-z]{0,4}\d)[bcdfghj-np-tv-z24-9]{5}\b/g, '-<id>'],
  [/-[bcdfghj-np-tv-z24-9]{8,10}-[bcdfghj-np-tv-z]{5}\b/g, '-<id>'],
  [/\b(?=[a-f]{0,127}\d)[0-9a-f]{7,128}\b/g, '<id>'],
  [/(?<![\w.])(?:\d{1,12}(?:\.\d{1,12})?(?:ns|µs|us|ms|s|m|h)){1,4}\b/g, '<duration>'],
  // Each Helm retry makes a new release.
  [/(release [\w./-]{1,320}\.v)\d{1,9}\b/g, '$1<n>'],
  [/\b\d{1,9} attempt/g, '<n> attempt'],
  [/\b(attempt|retry) #?\d{1,9}\b/gi, '$1 <n>'],
];

/** What a message says, without what differs from one retry to the next, including the order of what it lists. */
export function normaliseMessage(message: string | null): string {
  const stable = VOLATILE.reduce((text, [pattern, placeholder]) => text.replace(pattern, placeholder), message ?? '');
  return stable
    .split(/[[\]\n]|, /)
    .sort()
    .join('|');
}
