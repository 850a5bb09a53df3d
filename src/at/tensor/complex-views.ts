// Autograd replays a view with methods. These two are functions in PyTorch, so they get methods that users do not see.
import { AS_COMPLEX, AS_REAL } from '../autograd/views.js';
import { type Tensor, extendTensor } from '../core/index.js';
import { view_as_complex, view_as_real } from '../ops/views/complex.js';

extendTensor({
  [AS_REAL](): Tensor {
    return view_as_real(this);
  },
  [AS_COMPLEX](): Tensor {
    return view_as_complex(this);
  },
});
