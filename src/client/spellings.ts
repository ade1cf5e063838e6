export const SPELLINGS = {
  lower: (name: string) => name.toLowerCase(),
  upper: (name: string) => name.toUpperCase(),
  title: (name: string) => name.toLowerCase().replace(/\b[a-z]/g, (first) => first.toUpperCase()),
  mixed: (name: string) => name.toUpperCase().replace(/\b[A-Z]/g, (first) => first.toLowerCase()),
};
