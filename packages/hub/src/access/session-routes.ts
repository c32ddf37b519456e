import { type Identity, identitySchema, passwordChangeSchema, setupSchema, signInSchema } from "@warpwatch/model";
import type { UserRow } from "@warpwatch/store";
import type { Context } from "hono";
import { deleteCookie } from "hono/cookie";
import type { HubEnv } from "../http/api";
import { HttpProblem } from "../http/problem";
import type { Services } from "../services";
import { identityOf, SESSION_COOKIE, SESSION_SECONDS, setSessionCookie } from "./authenticator";
import { GuessLimiter } from "./guess-limiter";
import { verifyPassword } from "./passwords";
import { requireLocal } from "./users";

export function addSessionRoutes({ api, authenticator, users, frontDoor, viewers, store }: Services): void {
  const limiter = new GuessLimiter(store);

  const guess = <Result>(context: Context<HubEnv>, name: string, check: () => Promise<Result>): Promise<Result> =>
    limiter.guess(name, frontDoor.clientAddress(context.env.incoming), check);

  const checkPassword = (
    context: Context<HubEnv>,
    name: string,
    password: string,
    wrong: HttpProblem,
  ): Promise<UserRow> =>
    guess(context, name, async () => {
      const user = await users.named(name);
      if ((await verifyPassword(password, user?.passwordHash ?? undefined)) && user) return user;
      throw wrong;
    });

  async function signIn(context: Context<HubEnv>, user: UserRow): Promise<Identity> {
    const secret = await authenticator.openSession(user.id, SESSION_SECONDS);
    setSessionCookie(context, secret, SESSION_SECONDS, frontDoor.isSecure(context.env.incoming));
    return identityOf(user);
  }

  api.route(
    "POST /setup",
    { summary: "Create the first admin", needs: "anyone", body: setupSchema, answer: identitySchema, status: 201 },
    async ({ body: { token, name, password }, context, audit }) => {
      audit(name);
      return signIn(context, await guess(context, "", () => users.addFirstAdmin(token, name, password)));
    },
  );

  api.route(
    "POST /session",
    { summary: "Sign in", needs: "anyone", body: signInSchema, answer: identitySchema, audited: false },
    async ({ body: { name, password }, context }) =>
      signIn(context, await checkPassword(context, name, password, new HttpProblem(401, "Wrong name or password."))),
  );

  api.route(
    "GET /session",
    { summary: "Who is asking", needs: "viewer", answer: identitySchema },
    ({ caller }) => caller.identity,
  );

  api.route(
    "DELETE /session",
    { summary: "Sign out", needs: "viewer", audited: false },
    async ({ caller, context }) => {
      if (caller.credential) await authenticator.closeSession(caller.credential);
      deleteCookie(context, SESSION_COOKIE);
      await viewers.cutRevoked();
    },
  );

  api.route(
    "PUT /session/password",
    { summary: "Change your password, and sign out elsewhere", needs: "viewer", body: passwordChangeSchema },
    async ({ caller: { identity, credential }, body, context, audit }) => {
      if (credential?.kind !== "session") throw new HttpProblem(403, "Only a signed-in user has a password to change.");
      requireLocal(identity);
      const wrong = HttpProblem.atField(400, "currentPassword", "is wrong");
      const user = await checkPassword(context, identity.name, body.currentPassword, wrong);
      await users.change(user.id, { password: body.password }, credential.secretHash);
      audit(user.name);
      await viewers.cutRevoked();
    },
  );
}
