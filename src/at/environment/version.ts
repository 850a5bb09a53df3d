/** Null, as in PyTorch's builds for the CPU. */
export const cuda: string | null = null;

export { cuda as hip, cuda as xpu };
