export { assert_close } from './assert-close.js';
