export const THEME_COOKIE = 'headway-theme';
export const THEMES = ['system', 'light', 'dark'] as const;
export type Theme = (typeof THEMES)[number];

export const toTheme = (value: string | undefined): Theme => THEMES.find((theme) => theme === value) ?? 'system';

/** Kept in a cookie, so that the server renders the right theme and nothing flashes. */
export function setTheme(theme: Theme): void {
  document.documentElement.dataset.theme = theme;
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API is missing on plain-HTTP origins
  document.cookie = `${THEME_COOKIE}=${theme}; path=/; max-age=31536000; samesite=lax`;
}
