// Runs under Jest's defaults: CommonJS, in a realm of its own.
const { readFileSync } = require('node:fs');
const tf = require('@tensorflow/tfjs-core');
const { at } = require('tfjs-aten');
const { from_tfjs } = require('tfjs-aten/tfjs');

test.each(process.env.ENTRIES.split(' '))('%s loads', (specifier) => {
  expect(Object.keys(require(specifier))).not.toEqual([]);
});

test('the entries share their classes, and tfjs', () => {
  expect(from_tfjs(tf.ones([2]))).toBeInstanceOf(at.Tensor);
  expect(tf.getBackend()).toBe('aten');
});

test('a model trains on two threads, and is saved and loaded', async () => {
  at.set_num_threads(2);
  const model = new at.nn.Linear(200, 200);
  model(at.ones([200, 200])).sum().backward();
  expect([at.get_num_threads(), model.weight.grad.mean().item()]).toEqual([2, 200]);
  at.set_num_threads(1);
  await at.save(model.state_dict(), 'model.pt');
  for (const source of ['model.pt', readFileSync('model.pt')]) {
    expect((await at.load(source)).weight.equal(model.weight)).toBe(true);
  }
});

test('Python is translated', async () => {
  const { files } = await require('tfjs-aten/port').port('model.py', { files: { 'model.py': 'half = 7 // 2' } });
  expect(files[0].text).toContain('Math.floor(7 / 2)');
});
