// Holds the whole library, and shows the printed names that a minifier could lose.
import { at } from '#at';

for (const namespace of [at.nn, at.optim, at.optim.lr_scheduler, at.distributions]) {
  for (const name of Object.keys(namespace).sort()) if (/^[A-Z]/.test(name)) console.log(name, namespace[name].name);
}
console.log(String(at.nn.utils.parametrizations.weight_norm(new at.nn.Linear(2, 2))));
console.log(Object.keys(at).sort().join(' '), Object.keys(at.ops.aten).sort().join(' '));
