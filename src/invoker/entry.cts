// Node loads a graph of ES modules faster through require, which needs no threads and no turns of the loop.
// eslint-disable-next-line @typescript-eslint/no-require-imports
require('./main.js');
