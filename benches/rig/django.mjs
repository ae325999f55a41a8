// An unmodified Django admin on SQLite.
import { daemon } from './contenders.mjs';
import { Folder, eventually, freePort, repo } from './machine.mjs';

export const PASSWORD = 'a-long-phrase-42';

export async function startDjango() {
  const folder = new Folder('', { PYTHONPATH: repo('target/python/django'), BARRHAWK_SECRET_PASSWORD: PASSWORD });
  const [manage, address] = [repo('examples/django-admin/manage.py'), `127.0.0.1:${await freePort()}`];
  Object.assign(folder.env, { HOME: process.env.HOME, DATABASE_URL: `sqlite:${folder.path}/app.db` });
  await folder.run('python3', manage, 'prepare');
  const stop = daemon(folder, 'python3', manage, 'runserver', '--noreload', address);
  await eventually('Django', () => fetch(`http://${address}/admin/login/`));
  return {
    url: `http://${address}/admin`,
    databaseUrl: folder.env.DATABASE_URL,
    query: async (sql) => (await folder.run('sqlite3', 'app.db', sql)).trim(),
    stop: () => stop().then(folder.remove),
  };
}
