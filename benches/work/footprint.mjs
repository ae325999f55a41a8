// What each server's own processes take, without the browser.
import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, placeOrder } from '../rig/agent.mjs';
import { withEach } from '../rig/contenders.mjs';
import { usageOf } from '../rig/machine.mjs';

const IDLE_MS = 4000;

export async function measure(bench) {
  await withEach({ ...bench, rounds: 1 }, (server, name) =>
    bench.table.attempt('its footprint', name, async (record) => {
      for (let order = 0; order < 5; order++) await placeOrder(server, bench.site);
      await sleep(500);
      const before = usageOf(server.pids());
      await sleep(IDLE_MS);
      record('PSS after five forms, MiB', before.mib);
      record('Idle, % of a core', ((usageOf(server.pids()).cpuMs - before.cpuMs) / IDLE_MS) * 100);
      const agent = new Agent(server);
      await agent.call('open', `${bench.site.url}/rows/2000`);
      await agent.see('Part 2000"');
      record('PSS after 2,000 rows, MiB', usageOf(server.pids()).mib);
    }),
  );
}
