// Trains a convolutional network for a step.
import { at } from '#at';

at.manual_seed(0);
const model = new at.nn.Sequential(
  new at.nn.Conv2d(1, 4, 3),
  new at.nn.BatchNorm2d(4),
  new at.nn.ReLU({ inplace: true }),
  new at.nn.MaxPool2d(2),
  new at.nn.Flatten(),
  new at.nn.Linear(36, 3),
);
const optimizer = new at.optim.Adam(model.parameters());
const images = at.randn(2, 1, 8, 8);
at.nn.functional.cross_entropy(model(images), at.tensor([0, 2])).backward();
optimizer.step();
console.log(String(model), String(optimizer), String(model({ input: images })));
