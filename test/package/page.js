// The script of a page that has no bundler.
const { at, tfjs } = aten;

// With all of tfjs on the page, a GPU's backend would come first.
tf.setBackend('aten');
at.set_num_threads(2);
const sum = tfjs.from_tfjs(tf.ones([2, 2])).sum();
// Time for the worker to fail, if it is going to.
setTimeout(() => (document.body.textContent = `${sum} on ${tf.getBackend()}, with ${at.get_num_threads()} threads`), 500);
