const P1 = 0x9e3779b185ebca87n;
const P2 = 0xc2b2ae3d27d4eb4fn;
const P3 = 0x165667b19e3779f9n;
const P4 = 0x85ebca77c2b2ae63n;
const P5 = 0x27d4eb2f165667c5n;
const STRIPE_BYTES = 32;

const wrap = (value: bigint): bigint => BigInt.asUintN(64, value);
const rotate = (value: bigint, bits: bigint): bigint => wrap(value << bits) | (value >> (64n - bits));
const round = (lane: bigint, input: bigint): bigint => wrap(rotate(wrap(lane + input * P2), 31n) * P1);

/** XXH64 with the seed 0, the checksum of zstd. Neither Node nor the zstd library computes it. */
export class Xxh64 {
  private readonly lanes = BigUint64Array.of(P1 + P2, P2, 0n, -P1);
  private rest = Buffer.alloc(0);
  private length = 0;

  update(chunk: Uint8Array): void {
    const bytes = Buffer.concat([this.rest, chunk]);
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const words = Math.floor(bytes.length / STRIPE_BYTES) * 4;
    const { lanes } = this;
    for (let at = 0; at < words; at++) lanes[at & 3] = round(lanes[at & 3] as bigint, view.getBigUint64(at * 8, true));
    this.rest = bytes.subarray(words * 8);
    this.length += chunk.length;
  }

  digest(): bigint {
    const { lanes, rest, length } = this;
    let hash = P5;
    if (length >= STRIPE_BYTES) {
      hash = [1n, 7n, 12n, 18n].reduce((sum, bits, at) => wrap(sum + rotate(lanes[at] as bigint, bits)), 0n);
      for (const lane of lanes) hash = wrap((hash ^ round(0n, lane)) * P1 + P4);
    }
    hash = wrap(hash + BigInt(length));
    let at = 0;
    for (; at + 8 <= rest.length; at += 8)
      hash = wrap(rotate(hash ^ round(0n, rest.readBigUInt64LE(at)), 27n) * P1 + P4);
    for (; at + 4 <= rest.length; at += 4)
      hash = wrap(rotate(hash ^ wrap(BigInt(rest.readUInt32LE(at)) * P1), 23n) * P2 + P3);
    for (const byte of rest.subarray(at)) hash = wrap(rotate(hash ^ wrap(BigInt(byte) * P5), 11n) * P1);
    hash = wrap((hash ^ (hash >> 33n)) * P2);
    hash = wrap((hash ^ (hash >> 29n)) * P3);
    return hash ^ (hash >> 32n);
  }
}
