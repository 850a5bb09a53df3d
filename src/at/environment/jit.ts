/** Always false: there is no TorchScript. */
export const is_scripting = (): boolean => false;

/** Always false: nothing is traced. */
export const is_tracing = (): boolean => false;

/** Returns its function or module as it is, since there is no compiler to give it to or to hide it from. */
export const script = <Code>(code: Code): Code => code;

export { script as export, script as ignore, script as script_if_tracing, script as unused };

/** Returns the value. The type only speaks to TorchScript. */
export const annotate = <Value>(_type: unknown, value: Value): Value => value;
