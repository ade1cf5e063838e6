/** What the viewer adds to the style of the HTML report. */
export const VIEW_STYLE = `
body { max-width: none; height: 100dvh; padding: 0; font-size: 14px; overflow: hidden; }
#app { display: grid; height: 100%; grid-template: auto minmax(0, 1fr) / minmax(0, 1fr); }
.top { display: flex; flex-wrap: wrap; gap: .3rem 1rem; align-items: center; padding: .6rem 1rem;
  background: var(--card); border-bottom: 1px solid var(--line); }
.top h1 { font-size: 1.05rem; }
.top p { flex: 1 1 14rem; min-width: 0; }
.cut { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
button[aria-pressed="true"] { border-color: var(--link); background: color-mix(in srgb, var(--link) 13%, var(--card)); }
.panes { display: grid; grid-template: minmax(0, 1fr) / 22rem minmax(0, 1fr); }
.panes.chosen { grid-template-columns: 22rem minmax(0, 1fr) minmax(0, 31%); }
.panes.comparing { grid-template-columns: minmax(0, 1fr) minmax(0, 2fr); }
.panes.comparing aside, .for-narrow { display: none; }
aside { padding: 0 .9rem 1rem; overflow: auto; border-right: 1px solid var(--line); }
aside h2 { margin: 1.1rem 0 .45rem; color: var(--soft); font-size: .75rem; letter-spacing: .05em; text-transform: uppercase; }
.pick { display: grid; gap: .15rem; width: 100%; padding: .45rem .65rem; text-align: left; white-space: normal;
  font-size: .86rem; border-left: 3px solid var(--tone, var(--line)); }
.pick:hover, .pick[aria-pressed="true"] { border-left-color: var(--tone, var(--link)); }
.said { color: var(--fail); }
aside table { font-size: .8rem; font-variant-numeric: tabular-nums; }
aside :is(td, th) { padding: .25rem .3rem; text-align: right; white-space: nowrap; }
aside tr > :first-child { min-width: 0; max-width: 6.6rem; padding-left: .55rem; text-align: left; }
aside tr > :last-child { padding-right: .55rem; }
aside table button { max-width: 100%; padding: 0; border: 0; background: none; color: var(--tone, var(--link)); font-size: inherit; vertical-align: bottom; }
.middle { display: flex; flex-direction: column; min-width: 0; background: var(--card); container-type: inline-size; }
.middle .filters { margin: 0; padding: .6rem .75rem; font-size: .86rem; }
.middle .filters input[type="search"] { flex: 3 1 5rem; min-width: 0; }
.middle select { flex: 1 1 6.6rem; width: 6.6rem; max-width: 11rem; padding-inline: .15rem; font-size: .8rem; }
.lanes { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: 2px .6rem; align-items: center;
  padding: 0 .75rem .3rem; color: var(--soft); font-size: .72rem; line-height: 1.2; }
.lanes svg { width: 100%; height: 12px; background: var(--well); border-radius: 3px; cursor: pointer; }
.lanes rect { fill: var(--tone); } .lanes .pass { fill: var(--link); opacity: .45; }
.count { padding: .25rem .75rem; border-block: 1px solid var(--line); background: var(--well); }
.count button { padding-block: 0; }
.rows { flex: 1; min-height: 0; overflow: auto; position: relative; outline-offset: -2px; }
.row { position: absolute; inset-inline: 0; display: grid; gap: 0 .55rem; align-items: center; align-content: center;
  grid-template-columns: 3rem 1rem minmax(0, 1fr) 4rem 22%; padding-right: .75rem; line-height: 1.3;
  border-bottom: 1px solid var(--line); cursor: pointer; font-variant-numeric: tabular-nums; }
.row:hover { background: var(--well); }
.row.fail { background: color-mix(in srgb, var(--fail) 7%, transparent); }
.row[aria-selected="true"] { background: color-mix(in srgb, var(--link) 14%, transparent); box-shadow: inset 3px 0 var(--link); }
.row > :is(:first-child, :nth-child(4)) { text-align: right; white-space: nowrap; }
.row b { font-weight: 600; }
.row.pass > .toned { opacity: .55; }
.span { position: relative; height: 8px; background: var(--well); border-radius: 4px; }
.span i { position: absolute; height: 100%; min-width: 4px; border-radius: 4px; background: var(--link); opacity: .75; }
.row.fail .span i { background: var(--fail); opacity: 1; } .span.stream i { opacity: .3; }
.empty { padding: 2rem 1rem; text-align: center; }
@container (max-width: 32rem) { .row { grid-template-columns: 2.6rem 1rem minmax(0, 1fr) 3.6rem; } .span { display: none; }
  .middle .filters input[type="search"] { flex-basis: 100%; } .middle select { flex-basis: 6rem; } }
.details { display: grid; grid-auto-flow: column; grid-auto-columns: minmax(0, 1fr);
  overflow: auto; border-left: 1px solid var(--line); }
.details article { padding: .8rem 1rem 2rem; gap: .8rem; }
.details article + article { border-left: 1px solid var(--line); }
.details h2 { margin: 0; font-size: 1.02rem; }
.buttons { display: flex; flex-wrap: wrap; gap: .35rem; }
.note { padding: .45rem .7rem; background: var(--card); border: 1px solid var(--line); border-left: 3px solid var(--tone); border-radius: 6px; }
summary { cursor: pointer; }
.tree { padding: .45rem .6rem .45rem 1.4rem; background: var(--card); border: 1px solid var(--line); border-radius: 6px;
  font: .8rem/1.55 ui-monospace, "SF Mono", Consolas, "DejaVu Sans Mono", monospace; white-space: pre-wrap; }
.tree summary { margin-left: -.9rem; list-style: none; }
.tree summary::before { content: "▸"; display: inline-block; width: .9rem; color: var(--soft); }
.tree [open] > summary::before { content: "▾"; }
.tree details > div { padding-left: 1rem; border-left: 1px solid var(--line); }
.tree .string { color: var(--pass); } .tree .scalar { color: var(--inconclusive); }
.tree mark { box-shadow: none; font-weight: 400; }
.details pre { background: var(--card); font-size: .78rem; }
@media (max-width: 78rem) { .panes.chosen:not(.comparing) { grid-template-columns: minmax(0, 1fr) minmax(0, 1fr); } .panes.chosen aside { display: none; } }
@media (max-width: 50rem) {
  .for-narrow { display: block; }
  .top h1 { font-size: .92rem; }
  .top { gap: .3rem .4rem; padding: .5rem .75rem; } .top p { order: 1; } .top button { padding-inline: .4rem; font-size: .78rem; }
  #app .panes { grid-template-columns: minmax(0, 1fr); }
  .panes aside, .panes.chosen .middle, .panes.summary > * { display: none; }
  #app .panes.summary aside { display: block; }
  .details { grid-auto-flow: row; }
}
`;
