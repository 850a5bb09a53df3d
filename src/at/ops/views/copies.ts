import { type Tensor, contiguous_format } from '../../core/index.js';
import { call } from '../../dispatch/call.js';
import { overloadsOf } from '../../dispatch/declare.js';
import { type Overload, type Sig, atenOf, op } from '../../dispatch/index.js';
import { view_as_complex, view_as_real } from './complex.js';
import { expand } from './expand.js';
import { permute, t, transpose } from './permute.js';
import { unsqueeze, view } from './reshape.js';
import { diagonal, select, slice, unfold } from './slice.js';
import { split, split_with_sizes, unbind } from './split.js';
import { squeeze } from './squeeze.js';
import { aliasView, as_strided, detach, lift_fresh } from './strided.js';

const copied = (view: Tensor): Tensor => view.clone(contiguous_format);

/** A view op's overloads as `NAME_copy`, which gives contiguous copies of the views. */
function copying(viewOp: unknown): Overload[] {
  return (overloadsOf(viewOp) ?? []).map((overload) =>
    atenOf<Record<string, unknown>, Tensor | Tensor[]>(
      overload.text.replace(/[.(]/, '_copy$&').replaceAll(/\(a( -> \*)?\)/g, ''),
      {
        forms: ['function', 'out'],
        takesLazyViews: true,
        forward(args) {
          const views = call(overload, { ...args, out: null }, false) as Tensor | Tensor[];
          return Array.isArray(views) ? views.map(copied) : copied(views);
        },
      },
    ),
  );
}

/** A contiguous copy of what `alias` shows. */
export const alias_copy: Sig.alias_copy = op(...copying(aliasView));

/** A contiguous copy of what `as_strided` shows. */
export const as_strided_copy: Sig.as_strided_copy = op(...copying(as_strided));

/** A contiguous copy of what `detach` shows. */
export const detach_copy: Sig.detach_copy = op(...copying(detach));

/** A contiguous copy of what `diagonal` shows. */
export const diagonal_copy: Sig.diagonal_copy = op(...copying(diagonal));

/** A contiguous copy of what `expand` shows. */
export const expand_copy: Sig.expand_copy = op(...copying(expand));

/** A contiguous copy of what `lift_fresh` shows. */
export const lift_fresh_copy: Sig.lift_fresh_copy = op(...copying(lift_fresh));

/** A contiguous copy of what `permute` shows. */
export const permute_copy: Sig.permute_copy = op(...copying(permute));

/** A contiguous copy of what `select` shows. */
export const select_copy: Sig.select_copy = op(...copying(select));

/** A contiguous copy of what `slice` shows. */
export const slice_copy: Sig.slice_copy = op(...copying(slice));

/** A contiguous copy of what `split` shows. */
export const split_copy: Sig.split_copy = op(...copying(split));

/** A contiguous copy of what `split_with_sizes` shows. */
export const split_with_sizes_copy: Sig.split_with_sizes_copy = op(...copying(split_with_sizes));

/** A contiguous copy of what `squeeze` shows. */
export const squeeze_copy: Sig.squeeze_copy = op(...copying(squeeze));

/** A contiguous copy of what `t` shows. */
export const t_copy: Sig.t_copy = op(...copying(t));

/** A contiguous copy of what `transpose` shows. */
export const transpose_copy: Sig.transpose_copy = op(...copying(transpose));

/** A contiguous copy of what `unbind` shows. */
export const unbind_copy: Sig.unbind_copy = op(...copying(unbind));

/** A contiguous copy of what `unfold` shows. */
export const unfold_copy: Sig.unfold_copy = op(...copying(unfold));

/** A contiguous copy of what `unsqueeze` shows. */
export const unsqueeze_copy: Sig.unsqueeze_copy = op(...copying(unsqueeze));

/** A contiguous copy of what `view` shows. */
export const view_copy: Sig.view_copy = op(...copying(view));

/** A contiguous copy of what `view_as_complex` shows. */
export const view_as_complex_copy: Sig.view_as_complex_copy = op(...copying(view_as_complex));

/** A contiguous copy of what `view_as_real` shows. */
export const view_as_real_copy: Sig.view_as_real_copy = op(...copying(view_as_real));
