/** Whether a URL's `hostname` names this machine. */
export function isLoopback(hostname: string): boolean {
  return /^(127(\.\d{1,3}){3}|\[?::1\]?|(.+\.)?localhost\.?)$/i.test(hostname);
}
