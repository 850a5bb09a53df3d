export type OpFunction = (...values: unknown[]) => unknown;

/** What `at.ops.aten` holds under a name: a function over all the overloads, with each one as a property. */
export const atenPackets: Record<string, OpFunction & Record<string, OpFunction>> = Object.create(null);

/**
 * In-place forms and aliases inherit their overload's name. These are the ones for which ATen has another, or, where
 * that is null, none.
 */
export const ATEN_SPELLINGS: Readonly<Record<string, string | null>> = {
  '__and__.Scalar_Tensor': null,
  '__lshift__.Scalar_Tensor': null,
  '__lshift__.Tensor_Scalar': 'Scalar',
  '__or__.Scalar_Tensor': null,
  '__rshift__.Scalar_Tensor': null,
  '__rshift__.Tensor_Scalar': 'Scalar',
  '__xor__.Scalar_Tensor': null,
  'bernoulli.float': null,
  'fill_diagonal.default': null,
  'float_power_.Tensor_Scalar': 'Scalar',
  'float_power_.Tensor_Tensor': 'Tensor',
  'floor_divide.Tensor': null,
  'floor_divide_.default': null,
  'ldexp_.Tensor': 'default',
  'normal.default': null,
  'pow_.Tensor_Scalar': 'Scalar',
  'pow_.Tensor_Tensor': 'Tensor',
  'special_xlogy.Scalar_Other': 'other_scalar',
  'special_xlogy.Scalar_Self': 'self_scalar',
  'special_xlogy.Tensor': 'default',
  'split_copy.sizes': null,
  'swapdims.int': 'default',
  'swapdims_.int': 'default',
  'transpose_.int': 'default',
  'unsafe_split.sizes': null,
};
