// Tests run the real command, so it is built from the current source first.
export default async function build() {
  await import("../../scripts/build.js");
}
