/** Set by `use_deterministic_algorithms`. Kernels then avoid whatever would round differently on another engine. */
export const determinism = { isRequired: false };
