const add = require('./job.cjs').meteredAdd();

for (let number = 0; ; number = (number + 1) & 0xffff) add(number, 1);
