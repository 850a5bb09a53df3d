// Replays what scripts/record/media.py recorded from torchvision and torchaudio.
import * as tf from '@tensorflow/tfjs-core';
import { at } from 'tfjs-aten';
import * as torchaudio from 'tfjs-aten/torchaudio';
import * as torchvision from 'tfjs-aten/torchvision';
import { describe, expect, test } from 'vitest';
import { groupByOp, readCases } from './cases.js';
import { compare } from './replay/compare.js';
import { decode } from './replay/format.js';

const { Picture, from_pixels, to_image_data, transforms } = torchvision;
const inputs = new Map(readCases('test/media', 'inputs').map(({ op, tensor }) => [op, { tensor }]));
at.set_warning_handler(() => {});

function inputNamed(name) {
  const tensor = decode(inputs.get(name));
  return name.includes('picture') ? { height: tensor.size(0), width: tensor.size(1), data: tensor.numpy() } : tensor;
}

function replay({ op, input, args, keys, isPicture, want, raises }) {
  const callee = op.split('.').reduce((owner, name) => owner[name], { torchaudio, torchvision });
  const run = () => {
    at.manual_seed(0);
    if (!/\.[A-Z]\w+$/.test(op) || op.includes('functional')) return [callee(inputNamed(input), ...decode(args))];
    const transform = new callee(...decode(args));
    if (keys) expect(Object.keys(transform.state_dict())).toEqual(keys);
    return (want ?? [0]).map(() => transform(inputNamed(input)));
  };
  if (raises) return expect(run).toThrow(at[raises]);
  const results = run();
  expect(!(results[0] instanceof at.Tensor || Array.isArray(results[0]))).toBe(isPicture);
  compare(isPicture ? results.map((one) => from_pixels(one)) : results, want);
}

test.each(groupByOp(readCases('test/media', 'cases')))('%s gives the numbers of the package', (_, cases) => {
  const failures = cases.flatMap((recorded) => {
    try {
      replay(recorded);
      return [];
    } catch (error) {
      return `${recorded.input} ${JSON.stringify(recorded.args)}: ${error.message}`;
    }
  });
  expect(failures).toEqual([]);
});

describe('pixels', () => {
  const rgba = { width: 2, height: 1, data: Uint8ClampedArray.of(1, 2, 3, 4, 250, 251, 252, 253) };

  test('become planes, and come back', () => {
    expect(from_pixels(rgba).tolist()).toEqual([[[1, 250]], [[2, 251]], [[3, 252]]]);
    expect(to_image_data(from_pixels(rgba, { alpha: true }))).toEqual(rgba);
    expect([...to_image_data(at.tensor([[0.5, 1.5]])).data]).toEqual([127, 127, 127, 255, 255, 255, 255, 255]);
  });

  test('may come from tf.browser.fromPixels', () => {
    const pixels = tf.browser.fromPixels({ ...rgba, data: new Uint8Array(rgba.data) });
    expect(from_pixels(pixels).tolist()).toEqual(from_pixels(rgba).tolist());
    expect(() => from_pixels(tf.div(pixels, 255))).toThrow('whole numbers from 0 to 255');
  });

  test('are refused where they do not fill the image', () => {
    expect(() => from_pixels({ ...rgba, width: 3 })).toThrow('1, 3 or 4 values a pixel');
    expect(() => from_pixels('photo.jpg')).toThrow('expected an image');
  });

  test('pass through a pipeline as a picture until ToTensor', () => {
    const seen = new transforms.Lambda((image) => (expect(image).toBeInstanceOf(Picture), image));
    const pipeline = new transforms.Compose([new transforms.CenterCrop(1), seen, new transforms.ToTensor()]);
    expect(pipeline(rgba).mul(255).round().flatten().tolist()).toEqual([1, 2, 3]);
    expect(() => pipeline(rgba, at.ones(1, 2))).toThrow('takes one image');
  });
});
