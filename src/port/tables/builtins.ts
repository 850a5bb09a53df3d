const words = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));

/** The exports of the runtime that are Python's own built-in names. The others serve the translator alone. */
export const BUILT_INS = words(
  `abs all any ascii bin bool bytes callable chr complex delattr dict dir divmod Ellipsis enumerate exit filter float format
  frozenset getattr globals hasattr hash hex id input int isinstance issubclass iter len list locals map max min next NotImplemented object
  oct open ord pow print property quit range repr reversed round set setattr slice sorted staticmethod classmethod str sum
  super tuple type vars zip __namespace__`,
);

/** Why a built-in name has no translation. */
export const REFUSED_BUILT_INS: Readonly<Record<string, string>> = {
  eval: 'a port runs no Python source',
  exec: 'a port runs no Python source',
  compile: 'a port runs no Python source',
  __import__: 'use an import statement',
};

/** What the methods of `str` give, as Python annotations. */
export const STR_RESULTS: Readonly<Record<string, string>> = {
  str: `capitalize casefold center expandtabs format format_map join ljust lower lstrip removeprefix removesuffix replace rjust
    rstrip strip swapcase title translate upper zfill`,
  bool: 'startswith endswith isalnum isalpha isascii isdecimal isdigit isidentifier islower isnumeric isprintable isspace istitle isupper',
  int: 'count find index rfind rindex',
  'list[str]': 'split rsplit splitlines',
  'tuple[str, str, str]': 'partition rpartition',
  Any: 'encode',
};

/** The methods of Python's built-in values that JavaScript's lack, or have with another meaning. */
export const BUILT_IN_METHODS: ReadonlySet<string> = words(
  `${Object.values(STR_RESULTS).join(' ')} append extend insert pop remove clear copy reverse sort keys values items get
  update popitem setdefault numel indices is_integer bit_length bit_count to_bytes conjugate maketrans decode hex send throw close`,
);
