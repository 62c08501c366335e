/** The record of what was opened for SSH. It is written first, and removed once all is closed. */
export const sshAccessKey = 'ssh-access.json';

export const openPortWarning = (
  detail = 'Any command that calls the cloud closes it, such as `installer plan`.',
): string => `\`gather bootstrap\` may have left port 22 open. ${detail}`;
