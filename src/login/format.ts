/** The file that holds one login. */
import { z } from "zod";

export const storedLoginSchema = z.object({
  kind: z.literal("mcp-witness-login"),
  format: z.literal(1),
  /** The MCP endpoint, to which alone the token is sent. */
  url: z.string(),
  /** The value of the `resource` parameter. */
  resource: z.string(),
  /** The authorization server's metadata, as it was at the login. */
  server: z.looseObject({ issuer: z.string() }),
  client: z.object({
    id: z.string(),
    secret: z.string().optional(),
    key: z.string().optional(),
    method: z.string().optional(),
    dynamic: z.boolean().optional(),
  }),
  /** The redirect URI that the user gave, if they gave one. */
  redirectUri: z.string().optional(),
  grantType: z.enum(["authorization_code", "client_credentials"]),
  /** The scopes that were asked for. */
  scopes: z.array(z.string()),
  tokens: z.object({
    access: z.string().regex(/^[ -~]+$/),
    refresh: z.string().optional(),
    issuedAt: z.number(),
    expiresAt: z.number().optional(),
    scopes: z.array(z.string()).optional(),
  }),
});

export type StoredLogin = z.infer<typeof storedLoginSchema>;
