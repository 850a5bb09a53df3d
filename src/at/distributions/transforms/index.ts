export {
  CatTransform,
  ComposeTransform,
  IndependentTransform,
  StackTransform,
  identity_transform,
} from './combined.js';
export {
  AbsTransform,
  AffineTransform,
  CumulativeDistributionTransform,
  ExpTransform,
  PowerTransform,
  SigmoidTransform,
  SoftplusTransform,
  TanhTransform,
} from './elementwise.js';
export {
  CorrCholeskyTransform,
  LowerCholeskyTransform,
  PositiveDefiniteTransform,
  ReshapeTransform,
  SoftmaxTransform,
  StickBreakingTransform,
} from './structured.js';
export { Transform } from './transform.js';
