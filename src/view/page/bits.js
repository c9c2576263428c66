// Reads what ../bits.c writes.
/* exported BitReader, PARTS_PER_METRE, PARTS_PER_NORMAL, channel, channels, countUpTo */

const PARTS_PER_METRE = 10000;
const PARTS_PER_NORMAL = 100;

const channel = () => ({level: 0});
const channels = (count) => Array.from({length: count}, channel);

class BitReader {
  constructor(base64) {
    const text = atob(base64);
    this.bytes = new Uint8Array(text.length + 4);
    for (let i = 0; i < text.length; i++) this.bytes[i] = text.charCodeAt(i);
    this.at = 0;
  }

  // The next 24 bits, at the top of a word.
  peek() {
    const bytes = this.bytes, first = this.at >>> 3;
    const word = bytes[first] << 24 | bytes[first + 1] << 16 | bytes[first + 2] << 8 |
      bytes[first + 3];
    return word << (this.at & 7) & ~0xff;
  }

  take(count) {
    if (count > 24) return this.take(count - 24) * 2 ** 24 + this.take(24);
    const value = this.peek() >>> 32 - count;
    this.at += count;
    return value;
  }

  skipZeros() {
    const start = this.at;
    while (this.peek() === 0) {
      this.at += 24;
      if (this.at > 8 * this.bytes.length) throw new Error("its data is cut short");
    }
    this.at += Math.clz32(this.peek());
    return this.at - start;
  }

  unsigned(kind) {
    const order = kind.level < 8 ? 0 : kind.level - 8 >> 4;
    const value = this.take(this.skipZeros() + order + 1) - (order < 30 ? 1 << order : 2 ** order);
    const length = value < 2 ** 32 ? 32 - Math.clz32(value) : 64 - Math.clz32(value / 2 ** 32);
    kind.level += 4 * length - (kind.level >> 2);
    return value;
  }

  signed(kind) {
    const value = this.unsigned(kind);
    return value & 1 ? -(value + 1) / 2 : value / 2;
  }

  // Three numbers, told as differences from the three in `from`.
  offset(kinds, from) {
    return [from[0] + this.signed(kinds[0]), from[1] + this.signed(kinds[1]),
      from[2] + this.signed(kinds[2])];
  }
}

// How many of `count` things, in the order of their frames, are at or before a frame.
function countUpTo(frame, count, frameOf) {
  let low = 0, high = count;
  while (low < high) {
    const middle = low + high >>> 1;
    if (frameOf(middle) <= frame) low = middle + 1;
    else high = middle;
  }
  return low;
}
