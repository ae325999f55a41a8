// Works as a model does: by refs, and asks for a snapshot only where the last answer lacks what it needs.
import { setTimeout as sleep } from 'node:timers/promises';

const lineOf = (page, role, name) =>
  page.split('\n').find((line) => line.includes(`${role} "${name}`) && line.includes('ref='));

export class Agent {
  /** The time spent in calls. */
  ms = 0;
  page = '';

  constructor(server) {
    this.server = server;
  }

  async call(verb, ...args) {
    const answer = await this.server[verb](...args);
    this.ms += answer.ms;
    this.page = answer.text;
  }

  async see(what, isSeen = (page) => page.includes(what)) {
    for (let looks = 0; !isSeen(this.page); looks++) {
      if (looks === 40) throw new Error(`no ${what} in: ${this.page.slice(0, 200)}`);
      // A page that is still on its way costs the wait, too.
      if (looks > 0) this.ms += await sleep(10, 10);
      await this.call('snapshot');
    }
  }

  /** The refs of `[role, start of the name]` pairs. */
  async refs(...wanted) {
    await this.see(wanted.join(' '), (page) => wanted.every(([role, name]) => lineOf(page, role, name)));
    return wanted.map(([role, name]) => /ref=(\w+)/.exec(lineOf(this.page, role, name))[1]);
  }

  async click(role, name) {
    await this.call('click', ...(await this.refs([role, name])));
  }

  /** Fills `[role, name, value]` triples, and presses a button. */
  async submit(fields, button) {
    const [target, ...refs] = await this.refs(['button', button], ...fields);
    await this.call(
      'fill',
      fields.map(([type, name, value], index) => ({ target: refs[index], type, name, value })),
    );
    await this.call('click', target);
  }
}

/** Opens the order form, fills it in, sends it and sees the receipt. Gives the time spent in calls. */
export async function placeOrder(server, site) {
  const [agent, order] = [new Agent(server), site.newOrder()];
  await agent.call('open', `${site.url}/order`);
  await agent.submit(
    [
      ['textbox', 'Customer', order.customer],
      ['textbox', 'Street', order.street],
      ['textbox', 'Town', order.town],
      ['combobox', 'Delivery', order.delivery],
      ['checkbox', 'Gift', 'true'],
    ],
    'Order',
  );
  await agent.see(`Thanks, ${order.customer}`);
  site.requireOrders([order]);
  return agent.ms;
}
