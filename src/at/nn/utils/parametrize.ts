export {
  type Parametrization,
  is_parametrized,
  register_parametrization,
  remove_parametrizations,
} from './reparametrize.js';
