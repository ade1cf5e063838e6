export function defaultsOf({ properties = {} }) {
  return Object.fromEntries(Object.entries(properties).map(([key, p]) => [key, p.default]));
}

/** Keeps the process alive, as a host would be. The probe ends it. */
export function stay() {
  setInterval(() => {}, 60_000);
}
