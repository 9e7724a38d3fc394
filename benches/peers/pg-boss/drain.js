// Drains empty jobs through pg-boss, and prints what that took as JSON.
// node drain.js URL COUNT BATCH
import assert from "node:assert";
import { PgBoss } from "pg-boss";

const [url, count, batchSize] = [process.argv[2], ...process.argv.slice(3).map(Number)];
const boss = new PgBoss({ connectionString: url, supervise: false, schedule: false });
await boss.start();
await boss.createQueue("mail");
for (let made = 0; made < count; made += 5000) {
  await boss.insert("mail", Array.from({ length: Math.min(5000, count - made) }, () => ({})));
}
await boss.getDb().executeSql("ANALYZE");

// Two loops that never pause, so that one batch is fetched while another is completed.
async function work() {
  for (let jobs; (jobs = await boss.fetch("mail", { batchSize })).length > 0; ) {
    await boss.complete("mail", jobs.map((job) => job.id));
  }
}
const start = performance.now();
await Promise.all([work(), work()]);
const drain = (performance.now() - start) / 1000;

const done = await boss.getDb().executeSql("SELECT count(*) FROM pgboss.job WHERE state = 'completed'");
assert.equal(Number(done.rows[0].count), count);
await boss.stop();
console.log(JSON.stringify({ drain, memory: process.resourceUsage().maxRSS / 1024 }));
