type Numbers = Float32Array | Float64Array | Int32Array | Uint32Array;

/** A typed array that grows. */
export class List<Items extends Numbers> {
  length = 0;
  /** Longer than `length`, and replaced as the list grows. */
  items: Items;

  constructor(private readonly Type: new (length: number) => Items) {
    this.items = new Type(16);
  }

  push(value: number): void {
    if (this.length === this.items.length) {
      const larger = new this.Type(this.length * 2);
      larger.set(this.items);
      this.items = larger;
    }
    this.items[this.length++] = value;
  }

  toArray(): Items {
    return this.items.slice(0, this.length) as Items;
  }
}
