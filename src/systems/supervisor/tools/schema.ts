// Turns a tool's JSON Schema into a check of its input.
import { runInNewContext } from "node:vm";
import { Ajv } from "ajv";
import type { ErrorObject, Options } from "ajv";
import { Ajv2020 } from "ajv/dist/2020";
import { codeOf } from "../errors";
import { isTable } from "../files";
import type { Table } from "../files";

/** Gives what is wrong with the input, if anything is. */
export type InputCheck = (input: unknown) => string | undefined;

/** A `pattern` can backtrack for years on a short string, and the check runs on the service's own thread. */
const MAX_CHECK_MS = 2000;

/** As the standard has it: unknown keywords are allowed, and `format` is only a remark. */
const OPTIONS: Options = { strict: false, validateFormats: false, ownProperties: true, logger: false };
/** Compiling refuses an unknown type, a keyword with the wrong kind of value, a bad pattern and a broken `$ref`. */
const WITHOUT_META_SCHEMA: Options = { ...OPTIONS, meta: false, validateSchema: false };

/** Throws if the schema is not valid. */
export function compileSchema(schema: Table, timeoutMs = MAX_CHECK_MS): InputCheck {
  const { type, properties = {}, required = [], $schema, $async } = schema;
  // An MCP client refuses the whole list of tools if one of them breaks these three rules.
  if (type !== "object") throw new Error('its type must be "object"');
  if (!isTable(properties) || !Object.values(properties).every(isTable))
    throw new Error("each of its properties must be an object");
  if (!Array.isArray(required) || !required.every((name) => typeof name === "string"))
    throw new Error("required must be a list of names");
  // Ajv's own keyword. The check would return a promise, which any input would pass.
  if ($async) throw new Error("$async is not JSON Schema");
  // An instance for each schema, so that two with one `$id` do not meet.
  const ajv = /draft-0[67]/.test(String($schema)) ? new Ajv(WITHOUT_META_SCHEMA) : new Ajv2020(WITHOUT_META_SCHEMA);
  const validate = ajv.compile(schema);
  return (input) => {
    try {
      if (runInNewContext("validate(input)", { validate, input }, { timeout: timeoutMs })) return undefined;
    } catch (error) {
      if (codeOf(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
      return `input could not be checked against the schema within ${timeoutMs} ms`;
    }
    return validate.errors?.map(describe).join("; ");
  };
}

function describe({ instancePath, message, params }: ErrorObject): string {
  const detail: unknown = params.additionalProperty ?? params.unevaluatedProperty ?? params.allowedValues;
  return `input${instancePath} ${message}${detail === undefined ? "" : `: ${JSON.stringify(detail)}`}`;
}
