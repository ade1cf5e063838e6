/** Where the documents come from. Paths inside a copy are those of these repositories. */

export const REPOSITORIES = {
  mcp: {
    url: "https://github.com/modelcontextprotocol/modelcontextprotocol",
    commit: "b0f60ba5409db7a6582440a7b473cc0398890f15",
  },
  http: {
    url: "https://github.com/httpwg/httpwg.github.io",
    commit: "d8cc2e842f1a7382477a3766569317acdccc573d",
  },
} as const;

export interface Rfc {
  name: string;
  date: string;
  /** The sections that a clause may cite. */
  sections: readonly string[];
}

export const RFCS: Readonly<Record<string, Rfc>> = {
  rfc9110: {
    name: "RFC 9110",
    date: "June 2022",
    sections: [
      "2.2 5.1 5.2 5.3 5.5 5.6.1.2 5.6.3 5.6.6 6.1 6.4 7.6.1 7.7 8.3 8.3.1 8.3.2 8.4 8.6 9.2.2",
      "10.1.1 10.1.5 10.2.3 11.1 11.2 11.6.1 12.4.2 12.5.1 12.5.3",
      "15 15.4 15.4.8 15.5 15.5.2 15.5.6 15.6 15.6.1",
    ].flatMap((line) => line.split(" ")),
  },
  rfc6585: { name: "RFC 6585", date: "April 2012", sections: ["4"] },
};
