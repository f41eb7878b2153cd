import { lines, type Format } from './format.js';

export const CSS: Format = {
  extension: 'css',
  samples: lines(String.raw`
a, .b > #c { color: red; margin: 0 1px 2em 3%; width: calc(100% - 10px) }
color: blue; padding: 1px 2em; font: bold 12px serif; background: url(a.png) #fff !important
a[b], a[b="c" i], [d~=e], [f|=g], [h^="i"], [j$=k], [l*=m], * + n ~ o p { top: 0 !important }
a:hover:not(.b, #c):is(d, e):where(f):has(> g), :nth-child(2n + 1 of h), :nth-last-of-type(odd), :lang(en), :dir(rtl), :root { left: 1px }
a::before, b::after, ::selection, ::placeholder, ::marker, ::part(c), ::slotted(d), :host(.e), :focus-visible, :checked, :fullscreen, :any-link { content: "\201C" attr(f) counter(g) }
.a { color: blue; & .b { top: 0 } &:hover, .c & { left: 0 } @media (width > 1px) { right: 0 } }
a { color: #1234; background-color: rgb(1 2 3 / 50%); border-color: hsl(120deg, 50%, 50%) hwb(90 10% 10%) currentcolor transparent; outline-color: rgba(0, 0, 0, 0.5) }
a { color: lab(50% 40 -20); fill: oklch(0.7 0.1 200); stroke: color(display-p3 1 0 0); caret-color: lch(50 30 90); accent-color: oklab(0.5 0.1 0.1) }
a { color: color-mix(in srgb, red 30%, blue); background: rgb(from red r g calc(b + 1)); border-color: light-dark(white, black); color-scheme: light dark }
a { width: min(1px, 2vw); height: max(1em + 2px, 3rem); top: clamp(1px, 5%, 9pt); left: calc(2 * (1in - 3cm) / 4); opacity: calc(1 / 3) }
a { width: round(up, 5px, 2px); height: mod(7px, 2px); top: hypot(3px, 4px); left: abs(-1px); rotate: atan2(1, 2); line-height: calc(sin(30deg) * pow(2, 3) + sqrt(4) - log(e) * sign(pi)) }
a { background: url(a.png) left 1px top / cover no-repeat fixed padding-box, linear-gradient(to right, red, 30%, blue 50% 80%) #fff }
a { background-image: radial-gradient(circle at 1px 2px, red, blue), repeating-conic-gradient(from 1turn, red 0deg, blue 10%), image-set("a.png" 1x, "b.png" 2x); background-position: 0 50%; background-size: 1px auto; background-repeat: repeat-x; background-clip: text }
a { border: 1px solid red; border-top: thin dashed; border-left-width: 2px; border-radius: 1px 2px / 3px; outline: 2px dotted blue; box-shadow: inset 0 1px 2px 3px black, 1px 1px red }
a { border-image: url(a.png) 30 fill / 1px / 2px round; border-inline-start: 1px solid; border-block-color: red blue; border-start-end-radius: 1px; border-style: none double; border-spacing: 1px 2px }
a { margin-top: 1px; margin-inline: auto 2px; padding: 1px 2px; padding-block-end: 1ch; inset: 0 auto; inset-inline-start: 1px; scroll-margin: 1px; scroll-padding-top: 2px }
a { display: inline flex; position: sticky; z-index: 2; overflow: hidden auto; box-sizing: border-box; visibility: hidden; min-width: fit-content; max-block-size: 9vh; aspect-ratio: 16 / 9; float: left }
a { display: flex; flex: 1 1 0%; flex-flow: column wrap; order: -1; align-items: center; justify-content: space-between; place-self: safe end start; align-content: baseline; gap: 1px 2px }
a { display: grid; grid-template-columns: [a] repeat(2, minmax(1px, 1fr)) [b] fit-content(9px); grid-template-rows: auto 1fr; grid-template-areas: "a b" "c ."; grid-auto-flow: row dense; grid-auto-rows: 1px }
a { grid: auto-flow 1px / 1fr 2fr; grid-area: 1 / a / span 2 / -1 } b { grid-template: "a" 1px / auto; grid-row: 1 / 3; grid-column-start: span b }
a { font: italic small-caps bold condensed 12px/1.5 "A B", serif; font-weight: 300; font-size: larger } b { font-family: C D, monospace; font-style: oblique 10deg; font-stretch: 50%; vertical-align: middle }
a { text-decoration: underline wavy red 1px; text-shadow: 1px 1px 2px red; text-align: justify; text-transform: uppercase; text-indent: 1em hanging; text-emphasis: filled dot; text-overflow: ellipsis; white-space: pre-wrap; word-break: break-all; letter-spacing: 1px; hyphens: auto; tab-size: 4 }
a { transform: translate(1px, 50%) rotate(45deg) scale(2, 1) skew(1rad) matrix(1, 0, 0, 1, 0, 0); transform-origin: left top } b { transform: perspective(9px) rotate3d(1, 0, 0, 9deg) translateZ(1px); translate: 1px 2px; scale: 50% }
a { transition: opacity 1s ease-in 20ms, top 2s cubic-bezier(0.1, 0.2, 0.3, 1); transition-delay: 1s; animation: b 1s steps(2, end) infinite alternate both paused; animation-name: c, "d"; animation-timeline: scroll(root); animation-range: entry 10% exit }
a { filter: blur(1px) drop-shadow(1px 1px red) hue-rotate(9deg); backdrop-filter: contrast(2); clip-path: polygon(evenodd, 0 0, 1px 50%); mask: url(a.svg) center / contain luminance } b { clip-path: circle(1px at top) border-box; mask-border: url(a.png) 1; shape-outside: inset(1px round 2px) }
a { list-style: square inside url(a.png); cursor: url(a.png) 1 2, pointer; user-select: none; appearance: none; resize: both; caret: red; stroke-dasharray: 1 2; stroke-linecap: round; columns: 2 9em; all: unset; direction: rtl }
a { -webkit-transition: -webkit-transform 1s; -moz-box-sizing: border-box; display: -webkit-box; -ms-flex: 1; background: -webkit-linear-gradient(top, red, blue) }
:root { --a: 1px; --b: { c: [d] }; --e: #f00 1s url(a) } a { top: var(--a, 2px); color: rgb(0 0 0 / var(--f)); padding: env(safe-area-inset-top, 1px); left: inherit }
@media screen and (min-width: 1px), not print { a { top: 0 } } @media (1px <= width < 9em) and ((hover) or (aspect-ratio: 4/3)) and (resolution: 2dppx) { b { top: 0 } }
@supports (display: grid) and (not (top: 0)) { a { top: 0 } } @supports selector(a > b) { b { top: 0 } }
@charset "utf-8"; @import url("a.css") layer(b) supports(top: 0) screen; @namespace c url(urn:c); c|d, *|e { top: 0 } /* note */
@font-face { font-family: "A"; src: local(B), url(a.woff2) format("woff2") tech(variations); font-weight: 100 900; unicode-range: U+26, U+0-7F, U+4?? }
@keyframes a { from { top: 0 } 50%, 75% { opacity: 0.5 } to { top: 1px } }
@layer a, b.c; @layer a { b { top: 0 } } @container d (inline-size > 1px) and style(--e: 1) { f { container: d / size } }
@page :first { margin: 1in; @top-left { content: "a" } } @counter-style b { system: cyclic; symbols: "c"; suffix: " " }
@property --a { syntax: "<length> | <color>#"; inherits: false; initial-value: 1px } @scope (.b) to (.c) { d { top: 0 } } @starting-style { e { top: 0 } }
@font-feature-values A { @styleset { b: 1 2 } } @font-palette-values --c { font-family: A; base-palette: 1; override-colors: 0 red } @view-transition { navigation: auto }
a { margin: 0; color: red } a { margin-left: 1px } b { margin-left: 1px } @media print { c { top: 0 } } @media print { d { top: 0 } } .é\31 {}
`),
};
