import type { StandIns } from './stand-in.js';

const VISION = 'tfjs-aten/torchvision';

/** The transforms of torchvision and torchaudio. Decoding is left to the platform. */
export const MEDIA: StandIns = {
  torchvision: { from: VISION },
  'torchvision.transforms': { from: VISION, namespace: 'transforms' },
  'torchvision.transforms.transforms': { from: VISION, namespace: 'transforms' },
  'torchvision.transforms.functional': { from: VISION, namespace: 'transforms.functional' },
  'torchvision.transforms.v2': { from: VISION, namespace: 'transforms.v2' },
  'torchvision.transforms.v2.functional': { from: VISION, namespace: 'transforms.v2.functional' },
  'torchvision.io.*_image': { refused: 'images are decoded by the platform. See docs/data.md' },
  torchaudio: { from: 'tfjs-aten/torchaudio' },
  'torchaudio.load': { refused: 'sound is decoded by the platform. See docs/data.md' },
};
