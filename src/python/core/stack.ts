// V8 keeps ten frames of an error's stack, and an op's own fill those. The line of Python comes after them.
if (Reflect.get(Error, 'stackTraceLimit') === 10) Reflect.set(Error, 'stackTraceLimit', 50);
