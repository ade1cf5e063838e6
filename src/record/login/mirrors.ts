/** Gives each origin of a login an address on loopback, and translates URLs between the two. */
import type { Rewrite } from "../../capture/frames.ts";
import { webUrl } from "../../wire/well-known.ts";

/** Turns one URL into another, or returns it as it is. */
export type Translate = (url: string) => string;

const ORIGIN = /^https?:\/\/[^/?#]+/i;

export class Mirrors {
  /** From a real origin to ours. */
  readonly #ours = new Map<string, string>();
  readonly #real = new Map<string, string>();
  readonly #opening = new Map<string, Promise<void>>();

  /** `listen` returns our origin for a real one, or nothing if it is not to be mirrored. */
  constructor(private readonly listen: (real: URL) => Promise<string | undefined>) {}

  set(real: string, ours: string): void {
    this.#ours.set(real, ours);
    this.#real.set(ours, real);
  }

  /** From now on this origin is not translated, in either direction. */
  leave(real: string): void {
    this.#ours.set(real, real);
    for (const [ours, other] of this.#real) if (other === real) this.#real.delete(ours);
  }

  async open(address: string): Promise<void> {
    const url = webUrl(address);
    if (!url || this.#ours.has(url.origin)) return;
    const opening =
      this.#opening.get(url.origin) ??
      this.listen(url).then((ours) => void (ours && this.set(url.origin, ours)));
    this.#opening.set(url.origin, opening);
    await opening;
  }

  readonly toOurs: Translate = (url) => withOrigin(url, this.#ours);
  readonly toReal: Translate = (url) => withOrigin(url, this.#real);
}

/** The rest of the URL keeps its spelling, since OAuth compares URLs as strings. */
function withOrigin(url: string, origins: Map<string, string>): string {
  const origin = origins.get(webUrl(url)?.origin ?? "");
  return origin ? url.replace(ORIGIN, () => origin) : url;
}

/** Changes the URL that stands under a name: in a header, a parameter or a JSON member. */
export type UrlRewrite = (name: string, url: string) => string;

/** The same edit, which also lists what it changes. */
export function listing(edit: UrlRewrite, rewritten: Rewrite[]): UrlRewrite {
  return (name, url) => {
    const edited = edit(name, url);
    const [from = "", to = ""] = [url, edited].map((each) => ORIGIN.exec(each)?.[0]);
    const isNew = !rewritten.some((other) => other.name === name && other.from === from);
    if (from !== to && isNew) rewritten.push({ name, from, to });
    return edited;
  };
}

/** For a URL's query, its fragment, or a form. Other parameters keep their bytes. */
export function editParameters(text: string, edit: UrlRewrite): string {
  return text.replace(
    /(?<=^|[?&#])(resource|redirect_uri|iss)=[^&#]*/g,
    (parameter, name: string) => {
      const url = new URLSearchParams(parameter).get(name) ?? "";
      const edited = edit(name, url);
      return edited === url ? parameter : `${name}=${encodeURIComponent(edited)}`;
    },
  );
}
