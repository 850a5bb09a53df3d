// A small training run that is saved and resumed. scripts/record/resuming.py is its twin.
import { at } from '#at';

const { nn, optim } = at;
const STEPS = 4;

function schedulerOf(optimizer, [name, given]) {
  const options = { ...given };
  if (options.schedulers) options.schedulers = options.schedulers.map((part) => schedulerOf(optimizer, part));
  if (name === 'LambdaLR' || name === 'MultiplicativeLR') options.lr_lambda = (step) => 0.9 ** step;
  if (name === 'ChainedScheduler') return new optim.lr_scheduler.ChainedScheduler(options.schedulers);
  return new optim.lr_scheduler[name](optimizer, options);
}

function partsOf({ optimizer: [name, options], scheduler }) {
  const model = new nn.Sequential(
    new nn.Linear(3, 4, false),
    new nn.BatchNorm1d(4),
    new nn.Tanh(),
    new nn.Dropout(0.1),
    new nn.Linear(4, 1),
  );
  const optimizer = new optim[name](model.parameters(), options);
  return { model, optimizer, scheduler: schedulerOf(optimizer, scheduler) };
}

function train({ model, optimizer, scheduler }): number[] {
  return Array.from({ length: STEPS }, () => {
    const x = at.rand(8, 3);
    const loss = optimizer.step(() => {
      optimizer.zero_grad();
      const loss = nn.functional.mse_loss(model(x), x.sum(1, true));
      loss.backward();
      return loss;
    });
    scheduler.step(...(scheduler instanceof optim.lr_scheduler.ReduceLROnPlateau ? [loss.item()] : []));
    return loss.item();
  });
}

/** A checkpoint from the middle of a run, with the losses that came after it. */
export async function interruptedRun(config) {
  const parts = partsOf(config);
  train(parts);
  const states = Object.entries(parts).map(([name, part]) => [name, part.state_dict()]);
  const checkpoint = await at.load(await at.serialize({ ...Object.fromEntries(states), rng: at.get_rng_state() }));
  return { ...checkpoint, next_losses: train(parts) };
}

export function resume(config, checkpoint): number[] {
  const parts = partsOf(config);
  for (const [name, part] of Object.entries(parts)) part.load_state_dict(checkpoint[name]);
  at.set_rng_state(checkpoint.rng);
  return train(parts);
}
