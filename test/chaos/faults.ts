import * as fc from 'fast-check';

export const between = (min, max) => fc.integer({ min, max });
export const some = (arbitrary, minLength, maxLength) => fc.array(arbitrary, { minLength, maxLength, size: 'max' });
export const oneIn = (count, arbitrary) =>
  fc.oneof({ arbitrary, weight: 1 }, { arbitrary: fc.constant(undefined), weight: count - 1 });

export const outages = [...[500, 502, 503, 504].map((status) => ({ status })), { reset: true }];

/** A fault of a few calls, whichever they are. */
export const blip = (paths, mostSkipped) =>
  fc.record({ path: fc.constantFrom(...paths), skip: between(0, mostSkipped), times: between(1, 2) });

/** A fault of one create or delete, which may be carried out all the same. */
export const lostCall = (method, path, more = {}) =>
  fc.record({ method: fc.constant(method), path, perform: fc.boolean(), times: fc.constant(1), ...more });

export const requests = (calls, replies) =>
  some(
    fc.tuple(fc.oneof(...calls), fc.constantFrom(...replies)).map(([call, reply]) => ({ ...call, ...reply })),
    2,
    8,
  );

/** In every other scenario, one of these resources fails once. */
export const failure = (...resources) =>
  oneIn(
    2,
    some(
      fc.constantFrom(...resources).map((entry) => ({ ...entry, times: 1 })),
      1,
      1,
    ),
  );

/** Long enough that the run after a kill finds it under way. */
export const slow = (...operations) =>
  some(fc.record({ operation: fc.constantFrom(...operations), seconds: fc.constant(8000) }), 0, 1);
