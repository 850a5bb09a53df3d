// Everything that adds a member to `Tensor`. Bundlers keep this folder because `sideEffects` in package.json names it.
import './callbacks.js';
import './complex-views.js';
import './description.js';
import './generated/methods.js';
import './gradients.js';
import './legacy.js';
import './memory.js';
import './names.js';
import './subscript.js';
import './text.js';
import './to-data.js';
import './unsupported.js';
