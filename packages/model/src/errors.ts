/** Something that the user can put right. Commands print its one line and exit with status 2. */
export class UserError extends Error {
  override readonly name = "UserError";
}
