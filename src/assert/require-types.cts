/** The types of `require.ts`, as a CommonJS program sees them. */
import type * as Assert from "./assert.ts" with { "resolution-mode": "import" };

export type AssertSubject = Assert.AssertSubject;
export type AssertOptions = Assert.AssertOptions;
export declare const assertConforms: typeof Assert.assertConforms;
