const LIGHT = `color-scheme: light; --page: #f6f7f9; --card: #fff; --well: #f3f4f7; --line: #dcdfe5;
  --text: #1a1f29; --soft: #596273; --link: #1456c4; --fail: #c0202f; --warn: #8f5a00;
  --advisory: #0b6a8a; --inconclusive: #7140b8; --pass: #19753c; --mark: #ffdf7e;`;

const DARK = `color-scheme: dark; --page: #0f1218; --card: #181c25; --well: #11141b; --line: #2e3543;
  --text: #e4e8ef; --soft: #9ba5b7; --link: #82b1ff; --fail: #ff7f88; --warn: #e9b44c;
  --advisory: #5cc4e6; --inconclusive: #c0a0f7; --pass: #5fd08a; --mark: #6e5200;`;

export const STYLE = `
:root { ${LIGHT} }
@media screen and (prefers-color-scheme: dark) { :root:not([data-theme="light"]) { ${DARK} } }
@media screen { :root[data-theme="dark"] { ${DARK} } }
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { margin: 0 auto; max-width: 72rem; padding: 1.25rem 1.25rem 4rem; background: var(--page);
  color: var(--text); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 1.7rem; line-height: 1.2; color: var(--tone); }
h2 { margin: 2.2rem 0 .7rem; font-size: 1.15rem; }
h3 { margin: 0 0 .35rem; color: var(--soft); font-size: .75rem; letter-spacing: .05em;
  text-transform: uppercase; }
p { margin: 0; }
a { color: var(--link); }
code, pre { font: .82rem/1.5 ui-monospace, "SF Mono", Consolas, "DejaVu Sans Mono", monospace; }
pre { position: relative; margin: 0; padding: .6rem .75rem; max-height: 24rem; overflow: auto; white-space: pre-wrap;
  background: var(--well); border: 1px solid var(--line); border-radius: 6px; }
mark { background: var(--mark); color: var(--text); font-weight: 700; border-radius: 2px;
  box-shadow: 0 2px var(--fail); }
button, input, select { font: inherit; color: inherit; }
button, select, input[type="search"] { padding: .25rem .65rem; background: var(--card);
  border: 1px solid var(--line); border-radius: 6px; max-width: 100%; }
button { font-size: .82rem; cursor: pointer; white-space: nowrap; }
button:hover { border-color: var(--soft); }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px; }
.fail { --tone: var(--fail); } .warn { --tone: var(--warn); } .pass { --tone: var(--pass); }
.advisory { --tone: var(--advisory); } .inconclusive { --tone: var(--inconclusive); }
.skip, .accepted { --tone: var(--soft); }
.soft { color: var(--soft); } .small { font-size: .82rem; }
.toned { color: var(--tone); font-weight: 600; }
.bar { display: flex; justify-content: space-between; align-items: center; gap: 1rem; }
.bar h3 { margin: 0; }
.stack { display: grid; gap: 1rem; grid-template-columns: minmax(0, 1fr); align-content: start; }
.tight { gap: .45rem; }
.card { padding: 1.1rem 1.25rem; background: var(--card); border: 1px solid var(--line);
  border-radius: 10px; }
.card.edged { border-top: 4px solid var(--tone); }
header .card { margin-top: .75rem; }
.subject { font-size: 1.1rem; font-weight: 600; }
.share { display: block; width: 100%; height: 10px; border-radius: 5px; }
.share rect { fill: var(--tone); } .share .skip { opacity: .3; }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: .2rem 1rem; margin: 0; }
dt { color: var(--soft); } dd { margin: 0; }
ul { margin: 0; padding-left: 1.2rem; }

.filters { display: flex; flex-wrap: wrap; gap: .45rem; align-items: center; margin-bottom: .8rem; }
.filters input[type="search"] { flex: 1 1 12rem; }
.faults:has(> h3) { margin-block: .5rem; padding: .7rem; border: 1px dashed var(--soft); border-radius: 8px; }
.faults > h3 { text-transform: none; letter-spacing: 0; }
.faults:not(:has(.result:not([hidden]))) { display: none; }
.chip { padding: .2rem .7rem .2rem .45rem; border: 1px solid var(--line); border-radius: 1rem;
  background: var(--card); cursor: pointer; white-space: nowrap; font-size: .9rem; }
.chip input { accent-color: var(--tone); vertical-align: -2px; }
.chip:has(:checked) { border-color: var(--tone); }
.result { background: var(--card); border: 1px solid var(--line); border-radius: 8px;
  border-left: 4px solid var(--tone); }
.result > summary { display: grid; grid-template-columns: 7.4rem minmax(0, 1fr) auto 1rem;
  gap: 0 .75rem; padding: .6rem .9rem; cursor: pointer; list-style: none; }
.result > summary::-webkit-details-marker { display: none; }
.result > summary::after { content: "+"; color: var(--soft); text-align: right; }
.result[open] > summary::after { content: "−"; }
.result > summary > span > * { display: block; }
.result .when { text-align: right; max-width: 26rem; }
time { white-space: nowrap; }
.result > .stack { padding: 1rem; border-top: 1px solid var(--line); }
.pair { display: grid; gap: 1rem; grid-template-columns: repeat(auto-fit, minmax(min(22rem, 100%), 1fr)); }
.side:not(:only-child) { grid-row: span 7; grid-template-rows: subgrid; }
.pair:has(.side) { row-gap: .45rem; }
.side h3 { color: var(--tone); margin: 0; }
.start { font-weight: 700; } .header, .remark { color: var(--soft); } .remark { font-style: italic; }
blockquote { margin: .3rem 0 0; padding-left: .75rem; border-left: 3px solid var(--line); }

.sequence { max-width: 40rem; }
.sequence .bar span { width: 4.5rem; text-align: center; border: 1px solid var(--line);
  border-radius: 6px; background: var(--well); font-size: .82rem; }
.sequence ol { margin: 0 2.2rem; padding: .2rem 0 .7rem; list-style: none;
  border-inline: 2px solid var(--line); }
.sequence li { position: relative; padding: .3rem .9rem .1rem; text-align: center; color: var(--soft); }
.sequence .sent { border-bottom: 1.5px solid; } .sequence .received { border-bottom: 1.5px dashed; }
.sequence :is(.sent, .received)::after { content: ""; position: absolute; bottom: -5.5px;
  border: 5px solid transparent; }
.sequence .sent::after { right: -5px; border-left: 9px solid; }
.sequence .received::after { left: -5px; border-right: 9px solid; }
.sequence .deciding { color: var(--tone); font-weight: 700; }
.sequence code { font-weight: inherit; }

.scroll { overflow: auto; position: relative; background: var(--card);
  border: 1px solid var(--line); border-radius: 10px; }
table { width: 100%; border-collapse: collapse; overflow-wrap: break-word; }
th, td { padding: .4rem .75rem; text-align: left; vertical-align: top; border-top: 1px solid var(--line); }
thead th { position: sticky; top: 0; z-index: 1; border: 0; background: var(--card); font-size: .82rem; }
tbody th { font-weight: 500; min-width: 8rem; }
tbody + tbody { border-top: 3px double var(--line); }
.counts :is(td, thead th + th) { text-align: right; font-variant-numeric: tabular-nums; }
.scroll:has(.grid tr:nth-child(30)) { max-height: 80vh; }
.grid :is(td, th) { padding: .4rem .3rem; white-space: nowrap; text-align: center; vertical-align: bottom; }
.grid th:first-child { padding-inline: .75rem; text-align: left; }
.grid .upright { display: inline-block; writing-mode: vertical-rl; rotate: 180deg; }
.grid a { text-decoration-color: var(--tone); }
:is(.grid, .matrix) tbody th { position: sticky; left: 0; background: var(--card); }
.unseen { position: absolute; clip-path: inset(50%); }
main > h1 { margin: 1rem 0 .4rem; }
td.filled { background: color-mix(in srgb, var(--tone) 13%, transparent); }
td > .small, th > .small { display: block; font-weight: 400; }
.matrix td { min-width: 10rem; }
.track { display: block; width: 100%; height: 34px; overflow: visible; }
.track line { stroke: var(--line); stroke-width: 3; }
.track .burst { font-size: 12px; font-weight: 700; }
.track text { fill: var(--tone); text-anchor: middle; font-size: 15px; }
footer { margin-top: 2.5rem; }
@media (max-width: 46rem) {
  body { padding-inline: .7rem; }
  h1 { font-size: 1.35rem; }
  .card { padding: .9rem; }
  .result > summary { grid-template-columns: minmax(0, 1fr) 1rem; }
  .result > summary > span { grid-column: 1; }
  .result > summary::after { grid-area: 1 / 2; }
  .result .when { text-align: left; }
  .result > .stack { padding: .75rem; }
}
@media print {
  button, .filters { display: none !important; }
  pre, .scroll { max-height: none !important; }
}
`;
