/** What a JavaScript value cannot show of the Python one that it stands for. Saving restores it. */
export interface Origin {
  readonly type: 'collections.OrderedDict' | 'collections.Counter' | 'torch.Size';
  /** A state dict's `_metadata`, in which PyTorch's modules look for their versions. */
  attributes?: unknown;
}

export const origins = new WeakMap<object, Origin>();

export function standingFor<Value extends object>(type: Origin['type'], value: Value): Value {
  origins.set(value, { type });
  return value;
}
