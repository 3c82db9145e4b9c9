// Prints the microseconds that JSON.parse takes for a file's bytes, once warm. Usage: node parse.js FILE
const bytes = require('fs').readFileSync(process.argv[2]);
const times = Math.ceil(2e7 / bytes.length);
const samples = [];
for (let round = 0; round < 5; round++) {
  const start = process.cpuUsage();
  for (let i = 0; i < times; i++) JSON.parse(bytes.toString());
  const {user, system} = process.cpuUsage(start);
  samples.push((user + system) / times);
}
console.log(samples.sort((a, b) => a - b)[2]);
