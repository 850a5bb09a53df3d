/** While `whyOnHost` is set, no primitive goes to tfjs. Reports give it as the reason. */
export const placement: { whyOnHost: string | null } = { whyOnHost: null };

export function onHost<Result>(why: string, body: () => Result): Result {
  const before = placement.whyOnHost;
  placement.whyOnHost = why;
  try {
    return body();
  } finally {
    placement.whyOnHost = before;
  }
}
