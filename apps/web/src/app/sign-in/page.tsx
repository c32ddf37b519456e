import { connection } from "next/server";
import type { ReactNode } from "react";
import { theHub } from "../../../server/hub-access";
import { Entrance } from "../../access/entrance";
import { SignInForm } from "../../access/forms";

export default async function SignInPage(): Promise<ReactNode> {
  await connection();
  if (await theHub().needsSetup()) {
    return (
      <Entrance title="No admin yet" help="Lost the link? Restart the hub, and it prints one again.">
        <p>
          When the hub starts, <code>warpwatch serve</code> prints a one-time link in its terminal or log. Open that
          link to create the first admin.
        </p>
      </Entrance>
    );
  }
  const help = (
    <>
      Lost your password? Ask an admin, or run this on the hub's machine:{" "}
      <code>warpwatch user reset-password NAME</code>
    </>
  );
  return (
    <Entrance title="Sign in" help={help}>
      <SignInForm />
    </Entrance>
  );
}
