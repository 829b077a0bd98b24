export function memoize<Key, Result>(compute: (key: Key) => Result): (key: Key) => Result {
  const known = new Map<Key, Result>();
  return (key) => {
    let result = known.get(key);
    if (result === undefined && !known.has(key)) known.set(key, (result = compute(key)));
    return result!;
  };
}
