/** Trains a small CNN on Fashion-MNIST: train.py, line for line, and with the same losses. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { gunzipSync } from 'node:zlib';
import * as torch from 'tfjs-aten';
import { nn } from 'tfjs-aten';

const F = nn.functional;
const { DataLoader, TensorDataset } = torch.utils.data;
type Split = torch.utils.data.TensorDataset;

const BATCH_SIZE = 128;
const PEAK_RATE = 0.01;
const SEED = 0;

class Net extends nn.Module {
  conv = new nn.Conv2d(1, 16, 5, { stride: 2, padding: 2 });
  hidden = new nn.Linear(16 * 7 * 7, 64, { bias: false });
  norm = new nn.BatchNorm1d(64);
  head = new nn.Linear(64, 10);

  override forward(pixels: torch.Tensor): torch.Tensor {
    let x = pixels.unsqueeze(1).float().sub(73).div(90);
    x = F.relu(F.max_pool2d(this.conv(x), 2));
    x = F.relu(this.norm(this.hidden(x.flatten(1))));
    return this.head(x);
  }
}

function exit(why: string): never {
  console.error(why);
  process.exit(1);
}

const product = (sizes: number[]): number => sizes.reduce((a, b) => a * b, 1);

function readIdx(folder: string, name: string, itemShape: number[]): torch.Tensor {
  const path = [join(folder, name), join(folder, `${name}.gz`)].find(existsSync);
  if (path === undefined) exit(`${folder} has neither ${name} nor ${name}.gz`);
  let data: Buffer;
  try {
    data = path.endsWith('.gz') ? gunzipSync(readFileSync(path)) : readFileSync(path);
  } catch (error) {
    exit(`${path} cannot be read: ${(error as Error).message}`);
  }
  const start = 8 + 4 * itemShape.length;
  const shape = [(data.length - start) / product(itemShape), ...itemShape];
  const header = [0x800 + shape.length, ...shape];
  if (shape[0] <= 0 || header.some((word, i) => word !== data.readUInt32BE(4 * i))) {
    exit(`${path} is not a whole idx file of bytes with shape ${['N', ...itemShape].join(' x ')}`);
  }
  return torch.tensor(data.subarray(start)).view(shape);
}

function readSplit(folder: string, split: string): Split {
  const images = readIdx(folder, `${split}-images-idx3-ubyte`, [28, 28]);
  const labels = readIdx(folder, `${split}-labels-idx1-ubyte`, []).long();
  if (labels.size(0) !== images.size(0) || labels.max().item() > 9) {
    exit(`${folder} must have one label from 0 to 9 for each of its ${images.size(0)} ${split} images`);
  }
  return new TensorDataset(images, labels);
}

function showProgress(step: number, steps: number, loss: number): void {
  const line = `step ${step}/${steps}: loss ${loss.toFixed(4)}`;
  if (!process.stdout.isTTY) console.log(line);
  else process.stdout.write(`\r[${'#'.repeat((30 * step) / steps).padEnd(30)}] ${line}${step === steps ? '\n' : ''}`);
}

function train(model: Net, data: Split, epochs: number): void {
  const loader = new DataLoader(data, { batch_size: BATCH_SIZE, shuffle: true, drop_last: true });
  const steps = epochs * loader.length;
  const optimizer = new torch.optim.Adam(model.parameters());
  const schedule = new torch.optim.lr_scheduler.OneCycleLR(optimizer, PEAK_RATE, { total_steps: steps });
  let step = 0;
  for (let epoch = 0; epoch < epochs; epoch++) {
    for (const [images, labels] of loader) {
      const loss = F.cross_entropy(model(images), labels);
      optimizer.zero_grad();
      loss.backward();
      optimizer.step();
      schedule.step();
      showProgress(++step, steps, loss.item());
    }
  }
}

function accuracy(model: Net, data: Split): number {
  model.eval();
  let correct = 0;
  torch.no_grad(() => {
    for (const [images, labels] of new DataLoader(data, { batch_size: BATCH_SIZE })) {
      correct += model(images).argmax(1).eq(labels).sum().item();
    }
  });
  return correct / data.length;
}

function parseOptions(): { folder: string; epochs: number } {
  const usage = 'Usage: npm run train -- FOLDER [--epochs N]\nFOLDER holds the four idx files, gzipped or not.';
  try {
    const { values, positionals } = parseArgs({ allowPositionals: true, options: { epochs: { type: 'string' } } });
    const epochs = Number(values.epochs ?? 1);
    if (positionals.length === 1 && Number.isInteger(epochs) && epochs >= 1) return { folder: positionals[0], epochs };
  } catch (error) {
    console.error((error as Error).message);
  }
  exit(usage);
}

const options = parseOptions();
const [training, test] = [readSplit(options.folder, 'train'), readSplit(options.folder, 't10k')];
if (training.length < BATCH_SIZE) exit(`${options.folder} must have at least ${BATCH_SIZE} train images`);
torch.manual_seed(SEED);
const model = new Net();
const start = process.cpuUsage();
train(model, training, options.epochs);
const { user, system } = process.cpuUsage(start);
const seconds = (user + system) / 1e6;
console.log(`test accuracy ${(100 * accuracy(model, test)).toFixed(2)}% after ${seconds.toFixed(1)} s of CPU time`);
