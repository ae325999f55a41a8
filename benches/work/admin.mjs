// A job in Django's admin through MCP: log in, add a group and a user, edit the user, delete the group.
import assert from 'node:assert/strict';
import { Agent, placeOrder } from '../rig/agent.mjs';
import { withEach } from '../rig/contenders.mjs';
import { PASSWORD, startDjango } from '../rig/django.mjs';

async function job(agent, django, name) {
  const text = (label, value) => ['textbox', label, value];
  await agent.call('open', `${django.url}/`);
  await agent.submit([text('Username', 'admin'), text('Password', PASSWORD)], 'Log in');
  await agent.click('link', 'Groups');
  await agent.see('Select group to change');
  await agent.call('open', `${django.url}/auth/group/add/`);
  await agent.submit([text('Name', name)], 'Save"');
  await agent.see('was added successfully');
  assert.equal(await django.query('SELECT name FROM auth_group'), name);

  await agent.call('open', `${django.url}/auth/user/add/`);
  await agent.submit([text('Username', name), text('Password:', PASSWORD), text('Password conf', PASSWORD)], 'Save"');
  await agent.submit(
    [text('First name', 'Ann'), text('Email', 'ann@example.test'), ['checkbox', 'Staff', 'true']],
    'Save"',
  );
  await agent.see('was changed successfully');
  assert.equal(await django.query(`SELECT first_name, is_staff FROM auth_user WHERE username = '${name}'`), 'Ann|1');

  await agent.click('link', 'Groups');
  await agent.see('Select group to change');
  await agent.click('link', name);
  await agent.click('link', 'Delete');
  await agent.click('button', 'Yes');
  await agent.see('was deleted successfully');
  assert.equal(await django.query('SELECT name FROM auth_group'), '');
}

export async function measure(bench) {
  const django = await startDjango();
  await withEach(bench, async (server, name) => {
    await django.query(
      "DELETE FROM auth_group; DELETE FROM auth_user WHERE username <> 'admin'; DELETE FROM django_admin_log",
    );
    await bench.table.attempt('the job', name, async (record) => {
      // The browser's start is no part of the job.
      await placeOrder(server, bench.site);
      const agent = new Agent(server);
      await job(agent, django, 'editors');
      record('The Django admin job', agent.ms);
    });
  });
  await django.stop();
}
