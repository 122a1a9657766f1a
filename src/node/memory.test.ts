import { fakeProcess } from "./testing/fake-process";

test.each(["allocUnsafe", "allocUnsafeSlow"])("Buffer.%s gives the same bytes every time, and no zeros", (name) => {
  const { global, entered } = fakeProcess();
  const [first, second] = entered(() => [1, 2].map(() => [...global.Buffer[name](64)]));
  expect(first).toEqual(second);
  expect(first).not.toContain(0);
});
