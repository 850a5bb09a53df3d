// Runs as a page's script and as a worker, and posts what it computed.
import { at } from '#at';

at.manual_seed(0);
const layer = new at.nn.Linear(64, 64);
at.nn.init.ones_(layer.weight);
const input = at.ones(64, 64, { requires_grad: true });
layer(input).sum().backward();
postMessage(String(input.grad.mean()));
