interface Placement {
  /** While this is set, no primitive goes to tfjs. Reports give it as the reason. */
  whyOnHost: string | null;
  /** While this is set, new storages are on the meta device. */
  isMeta: boolean;
}

export const placement: Placement = { whyOnHost: null, isMeta: false };

export function onHost<Result>(why: string, body: () => Result): Result {
  const before = placement.whyOnHost;
  placement.whyOnHost = why;
  try {
    return body();
  } finally {
    placement.whyOnHost = before;
  }
}
