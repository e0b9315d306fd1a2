// An OpenID Connect provider on loopback, whose signing keys can be replaced.
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";

import Provider from "oidc-provider";

export function newKey(kid, alg) {
  const { privateKey } = alg === "ES256"
    ? generateKeyPairSync("ec", { namedCurve: "P-256" })
    : generateKeyPairSync("rsa", { modulusLength: 2048 });
  return { ...privateKey.export({ format: "jwk" }), kid, alg, use: "sig" };
}

const scopes = ["mcp:connect", "billing"];
const machine = { client_secret: "secret", grant_types: ["client_credentials"], redirect_uris: [], response_types: [] };

export async function startProvider(...keys) {
  let handle;
  const server = createServer((request, response) => handle(request, response)).listen(0, "127.0.0.1");
  await once(server, "listening");
  const issuer = `http://127.0.0.1:${server.address().port}`;

  const provider = {
    issuer,
    // Publishes these keys, and signs with the first.
    use(...keys) {
      handle = new Provider(issuer, {
        jwks: { keys },
        scopes: ["openid", ...scopes],
        clients: [{ client_id: "cron", ...machine }, { client_id: "brief", ...machine }],
        clientDefaults: { id_token_signed_response_alg: keys[0].alg },
        cookies: { keys: ["only for this test"] },
        ttl: { ClientCredentials: (_context, _token, client) => (client.clientId === "brief" ? 1 : 600) },
        features: {
          registration: { enabled: true },
          clientCredentials: { enabled: true },
          resourceIndicators: {
            getResourceServerInfo: () => ({ scope: scopes.join(" "), accessTokenFormat: "jwt", jwt: { sign: { alg: keys[0].alg, kid: keys[0].kid } } }),
          },
        },
      }).callback();
    },
    // Returns an access token of the client-credentials grant.
    async token(resource, { scope = "mcp:connect", client = "cron" } = {}) {
      const response = await fetch(`${issuer}/token`, {
        method: "POST",
        headers: { Authorization: `Basic ${btoa(`${client}:secret`)}` },
        body: new URLSearchParams({ grant_type: "client_credentials", resource, scope }),
      });
      if (!response.ok) throw new Error(await response.text());
      return (await response.json()).access_token;
    },
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
  provider.use(...keys);
  return provider;
}

// Does what a person does in a browser: signs in, consents, and returns the URL
// that the provider sends them back to.
export async function signIn(url, login) {
  const { origin } = url;
  const cookies = new Map();
  let body;
  for (let step = 0; step < 12 && url.origin === origin; step++) {
    const headers = { Cookie: [...cookies].map((cookie) => cookie.join("=")).join("; ") };
    const response = await fetch(url, { method: body ? "POST" : "GET", body, headers, redirect: "manual" });
    for (const cookie of response.headers.getSetCookie()) cookies.set(...cookie.match(/^(.*?)=([^;]*)/).slice(1));
    const page = await response.text();
    const prompt = page.match(/name="prompt" value="(\w+)"/)?.[1];
    if (!prompt && !response.headers.has("Location")) throw new Error(page);
    body = prompt && new URLSearchParams({ prompt, login, password: "any" });
    url = new URL(response.headers.get("Location") ?? url, url);
  }
  return url;
}
