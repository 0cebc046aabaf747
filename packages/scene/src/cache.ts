interface Cache<Key, Value> {
  get(key: Key): Value | undefined;
  set(key: Key, value: Value): unknown;
}

/** The cache's value for `key`, made on first use. Frames rely on it: what is the same is the same object. */
export function getOrInsert<Key, Value>(cache: Cache<Key, Value>, key: Key, make: () => Value): Value {
  let value = cache.get(key);
  if (value === undefined) cache.set(key, (value = make()));
  return value;
}

/** Keeps what `make` gave for the last `count` times. */
export function byMoment<Value>(make: (seconds: number) => Value, count = 1): (seconds: number) => Value {
  const moments = new Map<number, Value>();
  return (seconds) => {
    if (!moments.has(seconds) && moments.size >= count) moments.delete([...moments.keys()][0]);
    return getOrInsert(moments, seconds, () => make(seconds));
  };
}
