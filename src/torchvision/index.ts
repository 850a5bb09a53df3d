/** The `tfjs-aten/torchvision` entry: torchvision's transforms, and pixels from and to the platform. */
export { type Image, type PixelSource, type Pixels, Picture, from_pixels, to_image_data } from './picture.js';
export * as transforms from './v1.js';
