import { GRAPH_STYLE } from '../svg/style.ts';
import { PAGE_STYLE } from '../theme.ts';

export const REPORT_STYLE = `${PAGE_STYLE}${GRAPH_STYLE}
main { max-width: 1200px; margin: 0 auto; padding: 24px; }
h1 { margin: 0; font-size: 22px; }
h2 { margin: 28px 0 8px; font-size: 16px; }
p { overflow-wrap: anywhere; }
.good { --tone: var(--good); }
.bad { --tone: var(--bad); }
.held { --tone: var(--held); }
.idle { --tone: var(--faint); }
h1 span, td.status { color: var(--tone); white-space: nowrap; }
.hint, dt, .path { color: var(--faint); }
.hint { margin: 4px 0; }
.figures { display: flex; flex-wrap: wrap; gap: 8px 36px; }
dl, dd { margin: 0; }
.figures dd { font-weight: 600; }
.block { margin: 8px 0; padding: 10px 14px; border-left: 3px solid var(--tone, var(--rule)); background: var(--band); }
.answer { max-height: 18em; }
.scroll { overflow: auto; }
.picture { max-height: 85vh; }
.picture svg { display: block; }
.timeline tbody th { width: 30%; min-width: 140px; font: 12.5px/21px var(--mono); overflow-wrap: anywhere; }
.timeline th span { padding-left: 1.06em; }
.timeline dl { width: 300%; padding: 4px 0 4px 1.06em; }
.timeline summary { cursor: pointer; }
.timeline .bar { width: 45%; min-width: 160px; }
.timeline svg { display: block; width: 100%; height: 16px; margin-top: 2px; overflow: visible; }
.timeline rect { fill: none; stroke: var(--tone); }
.timeline .critical rect { fill: var(--tone); }
.path, .number { white-space: nowrap; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
@media print { .answer, .picture { max-height: none; } .picture svg { max-width: 100%; height: auto; } }
`;
