// Contacts and queries, as ../contacts.c and ../queries.c write them.
/* global THREE, BitReader, PARTS_PER_METRE, PARTS_PER_NORMAL, channels */
/* exported readContacts, readQueries */

const ZERO = [0, 0, 0];

const toPoint = (parts) => new THREE.Vector3(...parts).divideScalar(PARTS_PER_METRE);
const toNormal = (parts) => new THREE.Vector3(...parts).divideScalar(PARTS_PER_NORMAL);

// A list of {frame, total, points}, each holding until the next. Each is a point and a normal.
function readContacts({count, bits}) {
  const reader = new BitReader(bits);
  const [frames, totals, counts, sources] = channels(4);
  const places = [channels(3), channels(3)], normals = [channels(3), channels(3)];
  let frame = 0, before = [];
  return Array.from({length: count}, () => {
    frame += reader.unsigned(frames);
    const total = reader.unsigned(totals);
    const points = new Float32Array(6 * reader.unsigned(counts)), now = [];
    for (let at = 0, passed = 0, contact = [ZERO, ZERO]; at < points.length; at += 6) {
      const source = reader.signed(sources) + 1, known = Number(source > 0);
      passed += source;
      const base = known ? before[passed - 1] : contact;
      contact = [reader.offset(places[known], base[0]), reader.offset(normals[known], base[1])];
      now.push(contact);
      for (let i = 0; i < 3; i++) {
        points[at + i] = contact[0][i] / PARTS_PER_METRE;
        points[at + 3 + i] = contact[1][i] / PARTS_PER_NORMAL;
      }
    }
    before = now;
    return {frame, total, points};
  });
}

function readQueryEntry([kind, name, total, shape, reach, ...numbers]) {
  const size = Math.hypot(...numbers.slice(0, 3)) || 1;
  return {
    kind, name, total, shape,
    reach: reach === null ? Infinity : reach,
    direction: new THREE.Vector3(...numbers.slice(0, 3)).divideScalar(size),
    rotation: new THREE.Quaternion(...numbers.slice(3)).normalize(),
  };
}

// A list of {frame, entry, copies}, one for each time that a script entry ran.
function readQueries({count, entries, bits}) {
  const reader = new BitReader(bits), script = entries.map(readQueryEntry);
  const [frames, places, counts, hitCounts, bodies, distances, triangles, materials] = channels(8);
  const origins = channels(3), points = channels(3), normals = channels(3);
  const readHit = (origin) => ({
    body: reader.unsigned(bodies),
    distance: reader.signed(distances) / PARTS_PER_METRE,
    point: toPoint(reader.offset(points, origin)),
    normal: toNormal(reader.offset(normals, ZERO)),
    triangle: reader.unsigned(triangles) - 1,
    material: reader.unsigned(materials) - 1,
  });
  let frame = 0;
  return Array.from({length: count}, () => {
    frame += reader.unsigned(frames);
    const entry = script[reader.unsigned(places)];
    let origin = ZERO;
    const copies = Array.from({length: reader.unsigned(counts)}, () => {
      origin = reader.offset(origins, origin);
      const hitCount = reader.unsigned(hitCounts);
      const hits = Array.from({length: reader.unsigned(hitCounts)}, () => readHit(origin));
      return {origin: toPoint(origin), hitCount, hits};
    });
    return {frame, entry, copies};
  });
}
