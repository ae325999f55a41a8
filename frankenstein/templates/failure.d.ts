// What a template is checked against. In a created tool, Frankenstein writes the failure in place of its import.

/** The failure that a tool is made for. It never holds a typed value. */
export const failure: { tool: string; kind: string; site: string; target?: string; text?: string; textGone?: string };

/** A step that failed without acting. A `browser_fill_form` has only the field that failed. */
export interface Step {
  tool: string;
  args: Record<string, any>;
  error: { kind: string; message: string; details?: Record<string, any> };
}

/** A failure throws an Error with `kind`, `message` and `details`. `timeoutMs` replaces the call's patience. */
export type Call<Data = any> = (args: object, options?: { timeoutMs: number }) => Promise<{ text: string; data: Data }>;

export interface Match {
  ref: string;
  tag: string;
  role: string;
  name: string;
  text: string;
  value: string;
  attributes: Record<string, string>;
  visible: boolean;
  disabled: boolean;
  width: number;
  height: number;
}

export type Tools = Record<string, Call> & { browser_elements: Call<Match[]>; headed: boolean };
