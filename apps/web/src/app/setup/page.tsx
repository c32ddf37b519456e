import type { ReactNode } from "react";
import { Entrance } from "../../access/entrance";
import { SetupForm } from "../../access/forms";

export default function SetupPage(): ReactNode {
  return (
    <Entrance title="Create the admin" help="This link works once. Add more users later, under Settings.">
      <SetupForm />
    </Entrance>
  );
}
