/** The fenced blocks of an export's README.md. */
export const blocksIn = (note, language) =>
  [...note.matchAll(new RegExp(`\`\`\`${language}\n([^\`]*)\`\`\``, 'g'))].map(([, text]) => text);
