const LIGHT = `color-scheme: light;
  --page: #f6f7f9; --card: #fff; --code: #f1f3f6; --line: #d5dae1; --text: #1c2128; --dim: #535c68; --link: #0b57c7;
  --red: #b3202c; --red-back: #fde8ea; --amber: #7a4f00; --amber-back: #fdf0cf;
  --green: #16682f; --green-back: #e0f5e5; --violet: #633cbc; --violet-back: #efe9fd;`;

const DARK = `color-scheme: dark;
  --page: #0f1319; --card: #181e27; --code: #11161d; --line: #333c49; --text: #e4e9f0; --dim: #9ba6b4; --link: #7ab4ff;
  --red: #ff9a9a; --red-back: #47202a; --amber: #efc362; --amber-back: #3b3016;
  --green: #78d992; --green-back: #173222; --violet: #c5adff; --violet-back: #2f2650;`;

export const STYLE = `
:root { ${LIGHT} --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, "DejaVu Sans Mono", monospace }
:root[data-theme=dark] { ${DARK} }
@media (prefers-color-scheme: dark) { :root:not([data-theme=light]) { ${DARK} } }
* { box-sizing: border-box }
[hidden] { display: none !important }
html { scroll-padding-top: 1rem }
body { max-width: 72rem; margin: 0 auto; padding: 1.5rem 1rem 4rem; background: var(--page); color: var(--text);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 1.6rem }
h2 { margin: 2rem 0 .6rem; font-size: 1.15rem }
h3 { margin: 1rem 0 .3rem; font-size: .8rem; color: var(--dim); font-weight: 600 }
h3::first-letter { text-transform: uppercase }
p { margin: .4rem 0 }
a { color: var(--link) }
code, pre { font: .87em/1.5 var(--mono) }
pre { margin: 0; padding: .6rem .8rem; background: var(--code); border-radius: 6px; white-space: pre-wrap }
p code { padding: .05em .3em; background: var(--code); border-radius: 4px }
button, select, input[type=search] { padding: .25rem .7rem; border: 1px solid var(--line); border-radius: 6px;
  background: var(--card); color: inherit; font: inherit }
button, summary, label { cursor: pointer }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px }
.dim { color: var(--dim) }
.row, header, nav, form, fieldset { display: flex; flex-wrap: wrap; align-items: center; gap: .4rem .9rem }
.row, header { justify-content: space-between }
.row { margin: .9rem 0 .3rem } .row h3 { margin: 0 } .row button { font-size: .85rem }
.card, .cause { margin: .5rem 0; padding: .7rem 1rem; border: 1px solid var(--line); border-radius: 8px; background: var(--card) }
.outcome { margin: 1rem 0 .5rem; padding: .7rem 1rem; border-radius: 8px; background: var(--back); color: var(--fore) }
.outcome strong { margin-right: .6rem; font-size: 1.1rem }
.skipped, .internal { --fore: var(--dim); --back: var(--code) }
.failed, .write, .read, .documented { --fore: var(--red); --back: var(--red-back) }
.unexercised, .untested, .null, .abort, .hang, .leak { --fore: var(--amber); --back: var(--amber-back) }
.passed { --fore: var(--green); --back: var(--green-back) }
.accepted, .misuse { --fore: var(--violet); --back: var(--violet-back) }
.badge { padding: .1rem .55rem; border-radius: 1rem; background: var(--back); color: var(--fore); font-size: .8rem;
  font-weight: 600; white-space: nowrap }
form.card { margin-top: 1rem }
fieldset { flex-basis: 100%; margin: 0; padding: 0; border: 0 }
input[type=search] { flex: 1 1 14rem }
#shown { margin-left: auto }
.map { display: flex; flex-wrap: wrap; gap: 4px; max-height: 24rem; overflow-y: auto }
.ranked { padding-left: 3rem } .ranked li { margin: .4rem 0 } .ranked a { font-weight: 600 }
.why { display: block }
h2 .count { font-size: .9rem; font-weight: 400 }
.map a { max-width: 100%; padding: .15rem .5rem; border-radius: 4px; background: var(--back); color: var(--fore);
  font: .8rem/1.5 var(--mono); text-decoration: none }
.map a:hover { outline: 1px solid var(--fore) }
.cause > summary code { font-weight: 600 }
.cause > summary .dim { font-size: .9rem; white-space: nowrap }
.finding { margin-top: .5rem; padding: .5rem 0 0 1rem; border-top: 1px solid var(--line) }
.finding[open] { padding-bottom: .5rem }
.finding details { margin-top: .5rem } .finding details summary { color: var(--dim); font-size: .9rem }
.stack { margin: 0; padding: 0; list-style: none }
.source { margin: .2rem 0 .5rem; padding: .4rem 0 }
.source > * { display: block; padding: 0 .8rem }
.source mark { background: var(--red-back); color: inherit; box-shadow: inset 3px 0 var(--red) }
.source i { display: inline-block; min-width: 4ch; margin-right: 2ch; color: var(--dim); font-style: normal;
  text-align: right; user-select: none }
.scroll { overflow-x: auto; padding: 0 }
table { width: 100%; min-width: 40rem; border-collapse: collapse; font-size: .9rem }
th, td { padding: .35rem .8rem; text-align: left; vertical-align: baseline; overflow-wrap: break-word }
tbody th { font-weight: 400 } tbody tr { border-top: 1px solid var(--line) }
td code { overflow-wrap: anywhere }
tr:target { background: var(--amber-back) }
#entries table { min-width: 0 }
@media (max-width: 46rem) {
  .wide { display: none }
  #entries table { table-layout: fixed } #entries th, #entries td { padding: .35rem .5rem }
}
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
svg { display: block; width: 100%; height: auto }
svg text { fill: var(--dim); font-size: 13px } svg line { stroke: var(--line) }
.curve { fill: none; stroke: var(--link); stroke-width: 2 } .area { fill: var(--link); opacity: .12 }
`;
