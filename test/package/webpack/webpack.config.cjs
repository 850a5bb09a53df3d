module.exports = ['web', 'node'].map((target) => ({
  mode: 'production',
  target,
  entry: './main.js',
  output: { path: `${__dirname}/${target}` },
  performance: false,
}));
