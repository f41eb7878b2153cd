import { lines, type Format } from './format.js';

export const JSON_TEXT: Format = {
  extension: 'json',
  samples: lines(String.raw`
{"name":"a","size":2,"tags":["x","y"],"more":{"on":true,"off":false,"none":null}}
[0,-1,1.5,-2.5e-3,1E+10,4294967296,12345678901234567890]
["","\"\\\/\b\f\n\r\t","\u00e9\ud83d\ude00","é€😀"]
[[],{},[[1,2],[3,[4]]],{"a":{"b":{"c":[{}]}}}]
{ "a" : 1 , "a" : 2 , "" : [ true , null ] , "0" : "a longer text, of more than thirty-two bytes" }
[{"id":1,"type":"point","at":[1.5,2]},{"id":2,"type":"line","at":[[0,0],[1,1]]}]
`),
};
