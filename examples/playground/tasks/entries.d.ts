declare module 'virtual:entries' {
  const loaders: Record<string, () => Promise<object>>;
  export default loaders;
}
