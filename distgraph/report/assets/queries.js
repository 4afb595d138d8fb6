// Each query with the matches of its domains laid over it.
"use strict";

const queries = readJson(document.getElementById("queries-data"));
const chooser = document.getElementById("structure");
const [MATCH, UNMATCHED] = [colourOf("match"), "#e4d9c3"];

whenNear(document.querySelector(".viewer"), (backbones) => {
  function show() {
    const { chain, domains } = queries[chooser.selectedIndex];
    const covers = (residue) => ({ spans }) => spans.some(([first, last]) => first <= residue && residue <= last);
    const colour = (residue) => domains.find(covers(residue))?.colour ?? UNMATCHED;
    backbones.load([chain, ...domains.map((domain) => domain.match)]);
    backbones.paint([colour, ...domains.map(() => () => MATCH)]);
  }
  chooser.addEventListener("change", show);
  show();
});
