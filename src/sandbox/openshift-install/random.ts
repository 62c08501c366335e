import { randomInt } from 'node:crypto';

/** Kubernetes leaves out vowels, so that no words form. */
const alphabet = 'bcdfghjklmnpqrstvwxz2456789';

export function randomLetters(length: number): string {
  return Array.from({ length }, () => alphabet[randomInt(alphabet.length)]).join('');
}
