// GitHub's OpenAPI description: which operation a request is, and whether values fit its schemas.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';

const ajv = addFormats(new Ajv({ strict: false, logger: false, validateSchema: false, code: { optimize: false } }));

export class Description {
  // The package's index would load every edition, 400 MB in all. This reads one file of about 13 MB.
  constructor(edition) {
    const file = createRequire(import.meta.url).resolve(`@octokit/openapi/generated/${edition}.json`);
    this.document = JSON.parse(readFileSync(file, 'utf8'));
    this.validators = new Map();
  }

  resolve(node) {
    const keys = node?.$ref?.split('/').slice(1);
    return keys ? this.resolve(keys.reduce((parent, key) => parent[key], this.document)) : node;
  }

  /** The operation with the most literal text in its path, and the values of that path's parameters. */
  find(method, path) {
    const found = Object.entries(this.document.paths).flatMap(([template, operations]) => {
      const pattern = template
        .replaceAll('.', '\\.')
        .replace('/contents/{path}', '/contents/?(?<path>.*)')
        .replace(/\{([\w-]+)\}/g, (_, name) => `(?<${name.replaceAll('-', '_')}>[^/]+)`);
      const match = operations[method] && path.match(`^${pattern}$`);
      const literal = template.replace(/\{.*?\}/g, '').length;
      return match ? [{ operation: operations[method], values: match.groups ?? {}, literal }] : [];
    });
    return found.sort((a, b) => b.literal - a.literal)[0];
  }

  /** As JSON Schema. A `closed` object takes no other keys, so that a misspelt one is noticed. */
  plain(node, closed) {
    const { type, nullable, properties, items, required, format, minimum, maximum, ...rest } = this.resolve(node);
    const schema = { type, required, format, minimum, maximum, enum: rest.enum, maxProperties: rest.maxProperties };
    const inner = (child) => this.plain(child, closed);
    if (properties) {
      schema.properties = Object.fromEntries(Object.entries(properties).map(([key, child]) => [key, inner(child)]));
      if (closed) schema.additionalProperties = false;
    }
    schema.items = items && inner(items);
    schema.allOf = rest.allOf?.map(inner);
    schema.anyOf = (rest.oneOf ?? rest.anyOf)?.map(inner);
    return nullable ? { if: { type: 'null' }, else: schema } : schema;
  }

  /** What is wrong with `value`, if anything. */
  fault(schema, value, closed = false) {
    if (!this.validators.has(schema)) this.validators.set(schema, ajv.compile(this.plain(schema, closed)));
    const validate = this.validators.get(schema);
    return validate(value) ? undefined : ajv.errorsText(validate.errors);
  }

  /** `given`, with every required field that it lacks. Those that may be null are, which is the harder case. */
  complete(node, given) {
    const schema = this.resolve(node);
    if (given === null || (given === undefined && schema.nullable)) return null;
    if (schema.allOf) return schema.allOf.reduce((value, part) => this.complete(part, value), given);
    const options = schema.oneOf ?? schema.anyOf;
    if (options) return this.complete(options[0], given);
    if (schema.type === 'array') return (given ?? []).map((item) => this.complete(schema.items, item));
    if (schema.type === 'object' || schema.properties) {
      const keys = [...new Set([...(schema.required ?? []), ...Object.keys(given ?? {})])];
      return Object.fromEntries(keys.map((key) => [key, this.complete(schema.properties?.[key] ?? {}, given?.[key])]));
    }
    const formats = { 'date-time': '2026-01-02T03:04:05Z', uri: 'https://github.test/x', email: 'a@github.test' };
    const types = { integer: 1, number: 1, boolean: false };
    return given ?? schema.enum?.[0] ?? formats[schema.format] ?? types[schema.type] ?? 'x';
  }
}
