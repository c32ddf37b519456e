import { STATUS_CODES } from "node:http";
import { limits, type Problem, printable, UserError } from "@warpwatch/model";
import { isUnavailable } from "@warpwatch/store";
import type { z } from "zod";
import type { Log } from "../log";

type FieldErrors = NonNullable<Problem["errors"]>;

const MAX_FIELD_ERRORS = 10;

/** A refusal with its HTTP status. It is a UserError, so commands that share the hub's logic print it as one line. */
export class HttpProblem extends UserError {
  constructor(
    readonly status: number,
    detail: string,
    readonly extra: { errors?: FieldErrors; headers?: Record<string, string> } = {},
  ) {
    super(detail);
  }

  static atField(status: number, field: string, message: string): HttpProblem {
    return new HttpProblem(status, `${field}: ${message}`, { errors: [{ field, message }] });
  }

  static notFound(what: string, id: string): HttpProblem {
    return new HttpProblem(404, `There is no ${what} ${printable(id, limits.idLength)}.`);
  }

  static invalid(error: z.ZodError, whole: string): HttpProblem {
    const errors = error.issues
      .flatMap((issue) =>
        issue.code === "unrecognized_keys"
          ? issue.keys.map((key) => ({ path: [...issue.path, key], message: "is not a known field" }))
          : [issue],
      )
      .slice(0, MAX_FIELD_ERRORS)
      .map(({ path, message }) => ({ field: printable(path.join("."), limits.textLength) || whole, message }));
    return new HttpProblem(400, errors.map(({ field, message }) => `${field}: ${message}`).join("; "), { errors });
  }

  static from(error: unknown, log: Log): HttpProblem {
    if (error instanceof HttpProblem) return error;
    if (error instanceof UserError) return new HttpProblem(400, error.message);
    if (isUnavailable(error)) {
      return new HttpProblem(503, "The hub cannot reach its database.", { headers: { "retry-after": "2" } });
    }
    log.error({ err: error }, "a request failed");
    return new HttpProblem(500, "The hub failed. Its log has the cause.");
  }

  toProblem(): Problem {
    const { status, message: detail } = this;
    return { type: "about:blank", title: STATUS_CODES[status] ?? "Error", status, detail, errors: this.extra.errors };
  }

  toResponse(): Response {
    return new Response(JSON.stringify(this.toProblem()), {
      status: this.status,
      headers: { "content-type": "application/problem+json", ...this.extra.headers },
    });
  }
}

export function parseOrRefuse<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  whole: string,
): z.output<Schema> {
  const parsed = schema.safeParse(input);
  if (!parsed.success) throw HttpProblem.invalid(parsed.error, whole);
  return parsed.data;
}
