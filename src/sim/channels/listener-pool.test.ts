import { Endpoint } from "./endpoint";
import { ListenerPool } from "./listener-pool";

test("connections go round, pass over a worker that is behind, and outlive the one that they waited for", () => {
  const onEmpty = jest.fn();
  const pool = new ListenerPool(8080, onEmpty);
  const [slow, quick] = [pool.join().hold(), pool.join().hold()];
  const accepted = [1, 2, 3].map((port) => {
    pool.next()?.push({ type: "connection", endpoint: Endpoint.pair("tcp")[1], port });
    return quick.take(0);
  });
  slow.release();
  expect([...accepted, quick.take(0)]).toMatchObject([undefined, { port: 2 }, { port: 3 }, { port: 1 }]);
  expect(onEmpty).not.toHaveBeenCalled();
  quick.release();
  expect(onEmpty).toHaveBeenCalledTimes(1);
});
