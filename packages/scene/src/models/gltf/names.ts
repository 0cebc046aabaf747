/** Names need not differ in glTF, but must for a user to choose by. A later "red" becomes "red 2". */
export function distinctNames(names: string[]): string[] {
  const [written, taken] = [new Set(names), new Set<string>()];
  const counts = new Map<string, number>();
  return names.map((name) => {
    let distinct = name;
    while (taken.has(distinct) || (distinct !== name && written.has(distinct))) {
      counts.set(name, (counts.get(name) ?? 1) + 1);
      distinct = `${name} ${counts.get(name)}`;
    }
    taken.add(distinct);
    return distinct;
  });
}
