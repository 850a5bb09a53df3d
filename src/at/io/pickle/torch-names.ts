export const TORCH_DTYPE = /^torch\.(bool|(q?u?int|b?float|b?complex|bits)\d\w*)$/;
/** Classes and constants that PyTorch loads as values by default. */
export const TORCH_VALUE =
  /^torch\.((cuda\.)?(sparse\.)?([A-Z]\w*)?Tensor|nn\.parameter\.Parameter|Size|device|per_(tensor|channel)_\w+)$/;

/** Whether a name may be saved again, and still leaves a file that PyTorch loads without running code. */
export const isTorchValue = (name: string): boolean => TORCH_VALUE.test(name) || TORCH_DTYPE.test(name);
