import { connection } from "next/server";
import type { ReactNode } from "react";
import { theHub } from "../../../server/hub-access";
import { Entrance } from "../../access/entrance";
import { SignInForm } from "../../access/forms";
import { Notice } from "../../ui/status";

export default async function SignInPage(): Promise<ReactNode> {
  await connection();
  const needsSetup = await theHub().needsSetup();
  const help = (
    <>
      Lost your password? Ask an admin, or run this on the hub's machine:{" "}
      <code>warpwatch user reset-password NAME</code>
    </>
  );
  return (
    <Entrance title="Sign in" help={help}>
      {needsSetup && (
        <Notice tone="plain">
          <strong>There is no admin yet.</strong> At each start, <code>warpwatch serve</code> prints a one-time link in
          its terminal or log. Open it to create one.
        </Notice>
      )}
      <SignInForm />
    </Entrance>
  );
}
