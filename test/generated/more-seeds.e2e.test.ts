import { testSeeds } from './seeds.js';

testSeeds([
  { seed: 55, mistakes: 1, addon: 'an addon that leaks a descriptor, beside one that gives tokens' },
  { seed: 17, mistakes: 2, addon: 'an addon whose objects can be read once they are closed' },
  { seed: 176, mistakes: 3, addon: 'an addon that leaks behind an overrun which every call makes' },
  { seed: 111, mistakes: 2, addon: 'an addon whose registry comes to lose what it releases' },
  { seed: 35, mistakes: 1, addon: 'an addon that leaks when it refuses a number that another entry gave' },
  {
    seed: 42,
    mistakes: 3,
    met: 1,
    addon: 'an addon that comes to read past a block, beside an accepted double free',
  },
]);
