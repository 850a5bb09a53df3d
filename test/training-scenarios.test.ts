// Twins of scripts/record/training_scenarios.py.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { at, nn } from '#at';
import { errorOf, scenariosIn } from './scenario.js';

const scenario = scenariosIn('training');
const [F, { optim }, { data }] = [nn.functional, at, at.utils];
const { bias, flex_attention: flex } = nn.attention;

const causal = (_b, _h, q, kv) => q.ge(kv);

function step(net, optimizer) {
  optimizer.zero_grad();
  net(at.randn(4, 3)).square().sum().backward();
  optimizer.step();
}

scenario('flex_attention', function* () {
  const [query, key, value] = [at.randn(2, 4, 5, 3), at.randn(2, 2, 7, 3), at.randn(2, 2, 7, 2)];
  const [slopes, documents] = [at.rand(4), at.tensor([0, 0, 0, 1, 1, 2, 2])];
  let mask;
  for (const mod of [
    causal,
    flex.noop_mask,
    (_b, _h, q, kv) => q.gt(kv),
    flex.and_masks(causal, (_b, _h, q, kv) => documents.index(q).eq(documents.index(kv))),
    flex.or_masks(causal, (b, h, _q, kv) => kv.eq(b.add(h))),
  ]) {
    mask = flex.create_block_mask(mod, 2, null, 5, 7, { BLOCK_SIZE: 2 });
    yield [flex.create_mask(mod, 2, 4, 5, 7), mask.shape, mask.sparsity(), mask.to_dense()];
    yield [mask.kv_num_blocks, mask.kv_indices, mask.full_kv_num_blocks, mask.full_kv_indices];
    yield flex.flex_attention(query, key, value, { block_mask: mask, enable_gqa: true });
  }
  const alibi = (s, _b, h, q, kv) => s.tanh().add(slopes.index(h).mul(kv.sub(q)));
  yield flex.flex_attention(query, key, value, alibi, { scale: 0.5, enable_gqa: true });
  yield flex.create_mask((s, _b, _h, q, kv) => s.where(q.lt(kv), -Infinity), null, null, 2, 3);
  yield flex.flex_attention(key, key, value, { block_mask: mask._adjust(7, 7) }).shape;
  for (const lengths of [
    [5, 7],
    [7, 8],
  ]) {
    const block_mask = flex.create_block_mask(causal, null, null, ...lengths);
    yield errorOf(() => flex.flex_attention(key, key, value, { block_mask }));
  }
  const [first, head] = [key.index(0), key.index`:1`];
  for (const inputs of [
    [query, key, value],
    [key, value, value],
    [first, first, first],
    [key, head, head],
  ])
    yield errorOf(() => flex.flex_attention(...inputs));
  yield F.scaled_dot_product_attention(query.index`:, :2`, key, value, bias.causal_lower_right(5, 7));
});

// PyTorch has neither on the CPU.
test('flex attention has the right gradients and row statistics, also for a query that sees no key', () => {
  const leaf = (...sizes) => at.randn(sizes, { dtype: at.float64, requires_grad: true });
  const block_mask = flex.create_block_mask((_b, _h, q, kv) => q.gt(kv), null, null, 3, 3);
  const attend = (x, gain) =>
    flex.flex_attention(x, x, x, (score, _b, h, _q, _kv) => score.mul(gain.index(h)), block_mask);
  expect(at.autograd.gradcheck(attend, [leaf(1, 2, 3, 2), leaf(2)])).toBe(true);
  const [x, return_aux] = [leaf(1, 1, 3, 1), new flex.AuxRequest({ lse: true, max_scores: true })];
  const scores = x.matmul(x.mT).masked_fill(at.ones(3, 3).triu().bool(), -Infinity);
  const [, { lse, max_scores }] = flex.flex_attention(x, x, x, { block_mask, return_aux });
  at.testing.assert_close([lse, max_scores], [scores.logsumexp(-1), scores.amax(-1)]);
});

scenario('grouped_products', function* () {
  const ends = at.tensor([4, 12], { dtype: at.int32 });
  let a, b;
  for (const [left, right, offs] of [
    [[12, 4], [2, 4, 8], ends],
    [[2, 8, 4], [4, 12], ends],
    [[4, 12], [12, 8], ends],
    [[2, 4, 8], [2, 8, 4], null],
  ]) {
    [a, b] = [left, right].map((sizes) => at.randn(sizes, { requires_grad: true }));
    const product = F.grouped_mm(a, b, { offs });
    yield [product, at.autograd.grad(product.square().sum(), [a, b])];
  }
  for (const [left, right, offs] of [
    [a, b, ends],
    [a, a],
    [a, b.index`:1`],
    [a.index(0), b, ends.long()],
    [a.double(), b],
  ])
    yield errorOf(() => F.grouped_mm(left, right, { offs }));
});

scenario('optimizer_hooks', function* () {
  const [net, seen] = [new nn.Linear(3, 2), []];
  const optimizer = new optim.SGD(net.parameters(), { lr: 0.1, momentum: 0.5 });
  const handle = optimizer.register_step_pre_hook(() => void seen.push(net.bias.detach().clone()));
  optimizer.register_step_post_hook((_, args) => void seen.push([args.length, net.bias.detach().clone()]));
  step(net, optimizer);
  handle.remove();
  step(net, optimizer);
  optimizer.register_state_dict_pre_hook(() => void seen.push('saving'));
  optimizer.register_state_dict_post_hook((_, state) => ({ ...state, note: 'kept' }));
  optimizer.register_load_state_dict_pre_hook((_, state) => void seen.push(state.note));
  optimizer.register_load_state_dict_post_hook(() => void seen.push('loaded'));
  optimizer.load_state_dict(optimizer.state_dict());
  yield seen;
});

scenario('muon', function* () {
  for (const options of [{}, { nesterov: false, adjust_lr_fn: 'match_rms_adamw', ns_steps: 2 }]) {
    const net = new nn.Linear(3, 5, { bias: false });
    const optimizer = new optim.Muon(net.parameters(), { lr: 0.02, ...options });
    for (let i = 0; i < 3; i++) step(net, optimizer);
    yield [net.weight, optimizer.state.get(net.weight)];
  }
  yield errorOf(() => new optim.Muon(new nn.Linear(1, 1).parameters()));
});

scenario('averaging', function* () {
  const swa = optim.swa_utils;
  for (const options of [{}, { multi_avg_fn: swa.get_ema_multi_avg_fn(0.5), use_buffers: true }]) {
    const net = new nn.Sequential(new nn.Linear(3, 2), new nn.BatchNorm1d(2), new nn.Tanh());
    const [optimizer, averaged] = [new optim.SGD(net.parameters(), 0.1), new swa.AveragedModel(net, options)];
    const scheduler = new swa.SWALR(optimizer, { swa_lr: 0.01, anneal_epochs: 2 });
    for (let i = 0; i < 3; i++) {
      step(net, optimizer);
      scheduler.step();
      averaged.update_parameters(net);
      yield [scheduler.get_last_lr(), averaged.state_dict()];
    }
    swa.update_bn(
      [0, 1].map((label) => [at.randn(4, 3), label]),
      averaged,
    );
    yield averaged.state_dict();
  }
});

scenario('more_data', function* () {
  const sampler = new data.DistributedSampler(Array(7), { num_replicas: 3, rank: 1, seed: 5 });
  sampler.set_epoch(2);
  yield [[...sampler], sampler.length];
  yield [...new data.DataLoader(new data.StackDataset({ x: at.arange(3), y: [4, 5, 6] }), { batch_size: 2 })];
});

scenario('train_example', function* () {
  const folder = mkdtempSync(join(tmpdir(), 'idx-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [split, count] of Object.entries({ train: 512, t10k: 64 })) {
    const labels = at.randint(10, [count]);
    const images = at.randint(128, [count, 28, 28]).add(
      at
        .arange(28)
        .eq(labels.view(-1, 1, 1).mul(2))
        .mul(127),
    );
    for (const [kind, values] of Object.entries({ 'images-idx3': images, 'labels-idx1': labels })) {
      const header = Buffer.from(Uint32Array.of(0x800 + values.ndim, ...values.shape).buffer).swap32();
      writeFileSync(join(folder, `${split}-${kind}-ubyte`), Buffer.concat([header, values.byte().numpy()]));
    }
  }
  const printed = execFileSync(process.execPath, ['--import', 'tsx', 'examples/train/train.ts', folder], {
    encoding: 'utf8',
  });
  // The losses and the accuracy, to the three digits that the example's README promises. The last number is a time.
  yield at
    .tensor(
      printed
        .match(/\d+\.\d+/g)
        .slice(0, -1)
        .map(Number),
    )
    .half();
});
