/** Text made safe inside an HTML or SVG element, or a quoted attribute. XML forbids most control characters. */
export const escapeMarkup = (text: string): string =>
  text.replace(/[\p{Cc}\uFFFE\uFFFF]/gu, ' ').replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
